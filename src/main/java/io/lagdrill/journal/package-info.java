/**
 * Writes the run directory while a drill runs, and reads it back. Every file stays readable if the
 * process is killed at any moment.
 */
@NullMarked
package io.lagdrill.journal;

import org.jspecify.annotations.NullMarked;

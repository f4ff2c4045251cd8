/** Holds one class for each command, the options that they share, and the exit codes. */
@NullMarked
package io.lagdrill.cli;

import org.jspecify.annotations.NullMarked;

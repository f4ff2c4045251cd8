/** Runs one drill many times with different settings. */
@NullMarked
package io.lagdrill.workflow.sweep;

import org.jspecify.annotations.NullMarked;

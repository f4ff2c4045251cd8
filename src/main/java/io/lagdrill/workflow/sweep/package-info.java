/** Runs one drill across settings, and says which to pick. */
@NullMarked
package io.lagdrill.workflow.sweep;

import org.jspecify.annotations.NullMarked;

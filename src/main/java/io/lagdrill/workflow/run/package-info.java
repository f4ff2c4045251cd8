/**
 * Takes one run from its plan to its clean-up. {@code Run} creates the parts, and {@code
 * RunLifecycle} orders the steps.
 */
@NullMarked
package io.lagdrill.workflow.run;

import org.jspecify.annotations.NullMarked;

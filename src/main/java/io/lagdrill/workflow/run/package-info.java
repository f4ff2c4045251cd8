/** A run from start to end: the servers, the loop that ticks the engine, and the clean-up. */
@NullMarked
package io.lagdrill.workflow.run;

import org.jspecify.annotations.NullMarked;

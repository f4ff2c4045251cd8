/** Carries the requests of {@code lagdrill ctl} to a live run. */
@NullMarked
package io.lagdrill.workflow.control;

import org.jspecify.annotations.NullMarked;

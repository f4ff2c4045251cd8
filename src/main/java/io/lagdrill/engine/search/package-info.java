/**
 * Searches for the highest drain rate that keeps every limit. {@code SearchPlanner} chooses the
 * rates, and {@code SearchTracker} holds and judges each.
 */
@NullMarked
package io.lagdrill.engine.search;

import org.jspecify.annotations.NullMarked;

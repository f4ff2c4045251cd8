/** Fits a model to a run, and computes forecasts and capacity figures from it, as values. */
@NullMarked
package io.lagdrill.analysis.capacity;

import org.jspecify.annotations.NullMarked;

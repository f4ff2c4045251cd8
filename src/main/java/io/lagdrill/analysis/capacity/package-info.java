/** Fits a model to a run, and uses it for forecasts and capacity figures. */
@NullMarked
package io.lagdrill.analysis.capacity;

import org.jspecify.annotations.NullMarked;

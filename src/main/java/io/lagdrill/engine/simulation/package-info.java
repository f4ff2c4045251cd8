/**
 * Runs the engine against a simulated cluster, so that hours of a drill take moments. The plan, the
 * live ETA and the capacity forecasts all read their times from it.
 */
@NullMarked
package io.lagdrill.engine.simulation;

import org.jspecify.annotations.NullMarked;

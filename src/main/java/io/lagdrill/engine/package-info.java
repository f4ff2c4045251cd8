/**
 * This package runs a drill's phases, steps and guards as a pure function from a state and a sample
 * to the next state and order. Times are seconds on the drill's clock, and rates are messages a
 * second.
 *
 * <p>A throttling guard limits a rate in two ways. Its {@link RampLimiter} always applies, and lets
 * the rate rise only as far as the readings show to be safe. Its {@link ThrottleController} applies
 * while the guard fires, and steers the signal to a target just inside the threshold.
 */
@NullMarked
package io.lagdrill.engine;

import org.jspecify.annotations.NullMarked;

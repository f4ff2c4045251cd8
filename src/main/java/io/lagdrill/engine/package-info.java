/**
 * Phases, steps and guards, as a pure step from a state and a sample to the next state and order.
 */
@NullMarked
package io.lagdrill.engine;

import org.jspecify.annotations.NullMarked;

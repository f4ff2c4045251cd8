package io.lagdrill.core.signal;

/**
 * A signal's value in base units, and the stretch of the drill's clock that it describes. A level
 * describes an instant; a rate from a counter that updates slowly reaches further back, and a guard
 * waits that long to see the effect of its last move.
 */
public record Reading(double value, double from, double to) {
  public static Reading at(double value, double elapsed) {
    return new Reading(value, elapsed, elapsed);
  }
}

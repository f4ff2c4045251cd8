package io.lagdrill.core.signal;

/**
 * A signal's value in base units, with the interval of the drill's clock that it covers. A level
 * covers an instant. A rate from a slowly updated counter reaches further back, and a guard waits
 * that long to see the effect of its last change.
 */
public record Reading(double value, double from, double to) {
  public static Reading at(double value, double elapsed) {
    return new Reading(value, elapsed, elapsed);
  }
}

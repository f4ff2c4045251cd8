package io.lagdrill.engine;

import java.util.OptionalDouble;

/** Messages drained over some time. */
public record ThroughputWindow(double seconds, long messages) {
  static final ThroughputWindow NONE = new ThroughputWindow(0, 0);

  /** Three ticks, each of which may be a little short. */
  private static final double LONG_ENOUGH = 2.95;

  /** Unknown with under 3 s behind it. */
  public OptionalDouble rate() {
    return seconds < LONG_ENOUGH ? OptionalDouble.empty() : OptionalDouble.of(messages / seconds);
  }

  ThroughputWindow plus(double moreSeconds, long moreMessages) {
    return new ThroughputWindow(seconds + moreSeconds, messages + moreMessages);
  }
}

package io.lagdrill.engine;

import java.util.OptionalDouble;

/** The messages that were drained over a period, from which a rate is computed. */
public record ThroughputWindow(double seconds, long messages) {
  static final ThroughputWindow NONE = new ThroughputWindow(0, 0);

  /** A rate needs three ticks, each of which may be slightly short. */
  private static final double MIN_SECONDS = 2.95;

  /** Returns the messages a second, or empty if the period is shorter than 3 s. */
  public OptionalDouble rate() {
    return seconds < MIN_SECONDS ? OptionalDouble.empty() : OptionalDouble.of(messages / seconds);
  }

  ThroughputWindow plus(double moreSeconds, long moreMessages) {
    return new ThroughputWindow(seconds + moreSeconds, messages + moreMessages);
  }
}

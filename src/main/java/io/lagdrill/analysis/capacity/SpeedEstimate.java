package io.lagdrill.analysis.capacity;

/** The three speeds at which the model runs. They give a figure and the two ends of its range. */
enum SpeedEstimate {
  EXPECTED,
  FAST,
  SLOW;

  /** Returns the factor by which this estimate multiplies a rate that a bottleneck limited. */
  double speedFactor(Bottleneck bottleneck) {
    return switch (this) {
      case EXPECTED -> 1;
      case FAST -> 1 / (1 - 1.25 * bottleneck.uncertainty());
      case SLOW -> 1 - bottleneck.uncertainty();
    };
  }
}

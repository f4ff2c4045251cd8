package io.lagdrill.analysis.capacity;

/** The three speeds at which the model runs. They give a figure and the two ends of its range. */
enum SpeedEstimate {
  EXPECTED,
  FAST,
  SLOW;

  /** Returns 1 for the slow end of a range, -1 for the fast end, and 0 for the figure itself. */
  int slowness() {
    return switch (this) {
      case EXPECTED -> 0;
      case FAST -> -1;
      case SLOW -> 1;
    };
  }

  /** Returns the factor on a rate from which another run's may differ by a share. */
  double speedFactor(double spread) {
    return Math.pow(1 + spread, -slowness());
  }
}

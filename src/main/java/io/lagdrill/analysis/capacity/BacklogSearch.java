package io.lagdrill.analysis.capacity;

import java.util.function.DoubleUnaryOperator;

/** Finds the largest backlog that recovers within a budget. The time must rise with the backlog. */
final class BacklogSearch {
  private static final int MAX_ITERATIONS = 14;

  /**
   * The search ends when the time is within this share of the budget, or the backlog of the answer.
   */
  private static final double TOLERANCE = 0.004;

  /** After a backlog that never recovers, the search tries one that is this many times smaller. */
  private static final double RETREAT = 8;

  private static final double MAX_BACKLOG = 1e15;

  private BacklogSearch() {}

  /**
   * Returns a backlog that was seen to recover in time, or 0 if even a small one never recovers.
   */
  static double largest(DoubleUnaryOperator secondsFor, double budget, double firstGuess) {
    double target = budget * (1 - TOLERANCE / 2);
    double under = 0;
    double underSeconds = 0;
    double over = Double.POSITIVE_INFINITY;
    double overSeconds = Double.POSITIVE_INFINITY;
    double guess = firstGuess;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      double seconds = secondsFor.applyAsDouble(guess);
      if (seconds <= budget) {
        under = guess;
        underSeconds = seconds;
      } else if (Double.isInfinite(seconds) && under == 0 && iteration > 0) {
        return 0;
      } else {
        over = guess;
        overSeconds = seconds;
      }
      if (underSeconds >= budget * (1 - TOLERANCE)
          || under >= Math.min(MAX_BACKLOG, over * (1 - TOLERANCE))) {
        break;
      }
      // Time rises in whole ticks, so each guess must move further than the last, or it may not
      // move at all.
      double minMove = Math.min(0.5, TOLERANCE * Math.pow(2, iteration));
      if (Double.isInfinite(over)) {
        guess =
            Math.min(
                MAX_BACKLOG,
                under
                    * Math.max(
                        1 + minMove, target / Math.max(underSeconds, Math.min(1, budget / 2))));
      } else if (under == 0) {
        guess =
            over
                * (Double.isInfinite(overSeconds)
                    ? 1 / RETREAT
                    : Math.min(1 - minMove, target / overSeconds));
      } else {
        // Time follows a power of the backlog, so the guess is interpolated between logarithms.
        double share = Math.log(target / underSeconds) / Math.log(overSeconds / underSeconds);
        guess =
            under
                * Math.pow(
                    over / under,
                    share > 0 ? Math.max(minMove, Math.min(1 - minMove, share)) : 0.5);
      }
    }
    return under;
  }
}

package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Takes the warm-up of lagdrill's own JVM out of a drain's figures. On a machine that it shares
 * with the servers, the JVM takes their processors while it compiles. That makes a short drill slow
 * at first, which overstates a large backlog's time and hides a slowdown.
 *
 * @param warmCpuPerMessage the share of the machine that each message a second takes once the JVM
 *     is warm, or NaN if lagdrill did not compete with the servers
 */
record WarmUp(RunView view, double warmCpuPerMessage) {
  /**
   * In back-tests, the lowest cost that a drill showed was above the final one by this share at
   * first, and the excess fell by a factor of e in each {@link #DECAY_SECONDS} of draining.
   */
  private static final double INITIAL_EXCESS = 0.55;

  private static final double DECAY_SECONDS = 30;
  private static final int WINDOW_ROWS = 3;

  static WarmUp none(RunView view) {
    return new WarmUp(view, Double.NaN);
  }

  static WarmUp of(RunView view, SeriesSlice rows) {
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null
        || !environment.client().besideServers()
        || view.drill().workers() > 0) {
      return none(view);
    }
    DoubleStream costs =
        IntStream.rangeClosed(0, rows.size() - WINDOW_ROWS)
            .mapToObj(first -> rows.range(first, first + WINDOW_ROWS))
            .mapToDouble(window ->
                window.mean(Signal.CLIENT_CPU.key()).orElse(Double.NaN)
                    / window.mean(Signal.DRAIN_RATE.key()).orElse(0))
            .filter(Double::isFinite);
    // In a short drill only the cheapest seconds come close to a warm JVM. In a long one the median
    // is warm.
    double left = remaining(rows.seconds());
    return new WarmUp(
        view,
        SeriesSlice.percentile(costs, (1 - left) * (1 - left) / 2).orElse(Double.NaN)
            * (1 - INITIAL_EXCESS * left));
  }

  /** Returns the share of the warm-up that is left after draining for a time. */
  static double remaining(double seconds) {
    return Math.exp(-seconds / DECAY_SECONDS);
  }

  /** Returns the share of a row's time that its messages would have taken with a warm JVM. */
  double factor(int row) {
    double needed =
        1
            - view.value(Signal.CLIENT_CPU.key(), row)
            + warmCpuPerMessage * view.value(Signal.DRAIN_RATE.key(), row);
    return Double.isNaN(needed) ? 1 : Math.min(1, needed);
  }
}

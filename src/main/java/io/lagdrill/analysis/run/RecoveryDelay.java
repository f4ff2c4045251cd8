package io.lagdrill.analysis.run;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.journal.TimeSeries;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.DoubleStream;

/**
 * Works out how much later a group caught up because of each second that a fault or a stall
 * affected. Such a second is compared with the undisturbed ones before it, or with the first that
 * follow. If the lag should have fallen by {@code e} in it and fell by {@code a}, it cost {@code 1
 * - a / e} seconds, so under live traffic a second of standstill costs more than one.
 */
public final class RecoveryDelay {
  private static final int BASELINE_ROWS = 5;

  /** A group that outruns its traffic by less than this share is measured as if there were none. */
  private static final double MIN_NET_SHARE = 0.05;

  private final RunView view;
  private final RecoveryResult recovery;
  private final String rateColumn;
  private final Map<Integer, Double> secondsByRow = new LinkedHashMap<>();

  private RecoveryDelay(RunView view, RecoveryResult recovery) {
    this.view = view;
    this.recovery = recovery;
    rateColumn = Signal.DRAIN_RATE.key(recovery.group());
  }

  /**
   * Returns empty if the group never drained undisturbed, so that there is nothing to compare with.
   */
  public static Optional<RecoveryDelay> of(RunView view, RecoveryResult recovery) {
    RecoveryDelay delay = new RecoveryDelay(view, recovery);
    return delay.measure() ? Optional.of(delay) : Optional.empty();
  }

  private boolean measure() {
    SeriesSlice all = view.rows(recovery);
    SeriesSlice undisturbed = view.disturbances().undisturbed(recovery.group(), all);
    Set<Integer> undisturbedRows = undisturbed.indices().boxed().collect(toSet());
    SeriesSlice usual = undisturbed.between(recovery.fullSpeedFrom(), Double.MAX_VALUE);
    if (usual.mean(rateColumn).orElse(0) <= 0) {
      return all.size() == undisturbed.size();
    }
    int[] usualRows = usual.indices().toArray();
    all.indices()
        .filter(row -> !undisturbedRows.contains(row))
        .forEach(row -> {
          int next = -Arrays.binarySearch(usualRows, row) - 1;
          int from = Math.max(0, next - BASELINE_ROWS);
          double rate =
              usual.range(from, next == 0 ? BASELINE_ROWS : next).median(rateColumn).orElse(0);
          secondsByRow.put(row, all.secondsOf(row) * lostShare(row, rate));
        });
    return true;
  }

  private double lostShare(int row, double usualRate) {
    String group = recovery.group();
    double drained = view.value(rateColumn, row);
    // A step, a guard or the end of the backlog may allow less. An empty cell sets no limit.
    double expected =
        DoubleStream.of(
                usualRate,
                view.value(TimeSeries.cap(group), row),
                drained + view.value(Signal.LAG.key(group), row))
            .filter(limit -> !Double.isNaN(limit))
            .min()
            .orElseThrow();
    double share =
        view.drill().shareOf(group, view.drill().workload().shares(recovery.phase().shares()));
    double expectedNet = expected - share * view.value(TimeSeries.ORDERED_LOAD, row);
    double lost =
        expectedNet > MIN_NET_SHARE * expected
            ? 1 - (drained - share * view.value(Signal.LOAD_RATE.key(), row)) / expectedNet
            : 1 - drained / expected;
    return Double.isFinite(lost) ? lost : 0;
  }

  /** Returns the seconds that one row cost. They are negative if the group made up ground in it. */
  double secondsOf(int row) {
    return secondsByRow.getOrDefault(row, 0.0);
  }

  /** Returns the seconds that all faults and stalls cost together. */
  public double seconds() {
    return Math.max(0, secondsByRow.values().stream().mapToDouble(seconds -> seconds).sum());
  }
}

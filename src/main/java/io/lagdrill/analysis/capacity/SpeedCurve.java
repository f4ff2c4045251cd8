package io.lagdrill.analysis.capacity;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A group's speed as it drains, as a factor on its fitted rate, with the range around it.
 *
 * @param busyShare the share of the fitted rate's time that a slowdown lengthens
 */
public record SpeedCurve(
    Slowdown slowdown, @Nullable IndexGrowth indexes, Spread spread, double busyShare) {
  /** A drill cannot bound a cost that may be this many times the expected one. */
  private static final double MAX_DOUBT = 1.6;

  /** A drill shows what the disk costs once its indexes are this many times the memory. */
  private static final double PAST_MEMORY = 1.25;

  private static final double SEARCH_STEP = 1.05;
  private static final double MAX_ROWS = 1e18;

  /**
   * Why the time of a backlog has no upper bound.
   *
   * @param from the most messages that a recovery can drain and still have one
   * @param outgrowsMemory whether the indexes outgrow Postgres's memory there; otherwise the drill
   *     was too short to show the trend
   */
  public record OpenEnd(double from, boolean outgrowsMemory) {
    /**
     * Returns the smallest backlog whose drill would bound a recovery that drains so many messages.
     */
    public double smallestDrill(double drilled, double messages) {
      return Math.min(messages, outgrowsMemory ? PAST_MEMORY * from : drilled * messages / from);
    }
  }

  static SpeedCurve constant(Spread spread) {
    return new SpeedCurve(Slowdown.NONE, null, spread, 1);
  }

  /**
   * Returns the factor after so many messages of a recovery. The doubts about the rate, the trend
   * and the model are independent, so the squares of their logarithms add up.
   *
   * @param misfit the share by which the model missed the drill's own time
   */
  double factor(SpeedEstimate estimate, double drained, double misfit) {
    double expected = cost(SpeedEstimate.EXPECTED, drained);
    if (estimate == SpeedEstimate.EXPECTED) {
      return 1 / expected;
    }
    double doubt =
        Math.hypot(
            Math.log1p(Math.hypot(spread.share(), misfit)),
            Math.log(cost(estimate, drained) / expected));
    return Math.exp(-estimate.slowness() * doubt) / expected;
  }

  /** Returns the expected factor after so many messages of a recovery. */
  public double factor(double drained) {
    return factor(SpeedEstimate.EXPECTED, drained, 0);
  }

  private double cost(SpeedEstimate estimate, double drained) {
    double rows = slowdown.firstRows() + drained;
    double memory = indexes == null ? 1 : indexes.costFactor(estimate, rows);
    return 1
        + busyShare
            * (slowdown.cost(estimate, rows, indexes != null && indexes.missMostPages()) * memory
                - 1);
  }

  /** Returns where the range stops having an upper end, if it does. */
  Optional<OpenEnd> openEnd() {
    double disk =
        indexes == null ? Double.POSITIVE_INFINITY : indexes.rowsUntilDisk() - slowdown.firstRows();
    double drained = Math.max(1, slowdown.lastRows() - slowdown.firstRows());
    while (slowdown.growthError() > 0 && drained < Math.min(disk, MAX_ROWS)) {
      if (cost(SpeedEstimate.SLOW, drained) > MAX_DOUBT * cost(SpeedEstimate.EXPECTED, drained)) {
        return Optional.of(new OpenEnd(drained, false));
      }
      drained *= SEARCH_STEP;
    }
    return Double.isFinite(disk) ? Optional.of(new OpenEnd(disk, true)) : Optional.empty();
  }
}

package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.drill.Group;
import io.lagdrill.engine.protocol.GroupTally;
import java.util.OptionalDouble;

/**
 * How the cost of a message changes with the rows that its group has stored. Costs are relative to
 * that at {@code lastRows}. At {@code x} times as many rows, the cost is {@code 1 + slope * (x^p -
 * 1) / p}. That is a straight line for {@code p = 1}, and a logarithm, like the cost of an index,
 * for {@code p = 0}.
 *
 * @param firstRows the rows that were stored when the recovery began
 * @param lastRows the rows at the end of the seconds that were fitted
 * @param growth the share of the cost at {@code lastRows} that the stored rows account for
 * @param growthError how far the growth may be off
 * @param pages how many times as many pages a message touched late in the drain as early, if that
 *     is known
 * @param points how many points the fit had
 */
public record Slowdown(
    double firstRows,
    double lastRows,
    double growth,
    double growthError,
    OptionalDouble pages,
    int points) {
  static final Slowdown NONE = new Slowdown(0, 1, 0, 0, OptionalDouble.empty(), 0);

  /** Statements read more as the tables grow if the pages for each message rose by this factor. */
  private static final double MIN_PAGES_FACTOR = 1.5;

  /** No index accounts for a growth as large as this. */
  private static final double LINEAR_GROWTH = 0.5;

  /** The error of a growth is this many standard errors. */
  private static final double STANDARD_ERRORS = 1.5;

  /**
   * Back-tests showed drifts that no scatter revealed: this much in any drill, and more during
   * warm-up.
   */
  private static final double DRIFT = 0.03;

  private static final double WARM_UP_DRIFT = 0.06;

  /**
   * A growth of this many times its error is no chance. lagdrill's own tables only append, so no
   * other counts in them.
   */
  private static final double CLEAR_ERRORS = 2.5;

  /**
   * At the end of a drill, a logarithm rises by this share of the slope of a line through all of
   * it.
   */
  private static final double LOGARITHM_END_SLOPE = 0.4;

  /**
   * In back-tests, the power of a linear trend was too low by up to this much over the square of
   * the points.
   */
  private static final double UNSEEN_CURVATURE = 8;

  /**
   * Costs that scatter enough for an error this large can hide a linear trend that touches no more
   * pages.
   */
  private static final double UNCLEAR_ERROR = 0.25;

  private static final double MAX_GROWTH = 0.98;

  static Slowdown fit(RunView view, RecoveryResult recovery, SeriesSlice rows, MessageCosts costs) {
    String group = recovery.group();
    Group spec = view.drill().group(group);
    double lastRows = MessageCosts.storedRows(view, group, rows.end());
    MessageCosts.Line line = costs.line();
    double slope = Math.max(0, line.slope());
    double lastCost = costs.meanCost() + slope * (lastRows - costs.meanRows());
    if (!(lastCost > 0) || !(spec.writesToDatabase() || spec.isExternal())) {
      return NONE;
    }
    double growth = Math.min(MAX_GROWTH, slope * lastRows / lastCost);
    double error =
        Math.min(
            1,
            Math.hypot(
                STANDARD_ERRORS * line.slopeError() * lastRows / lastCost,
                DRIFT + WARM_UP_DRIFT * WarmUp.remaining(rows.seconds())));
    if (spec.writesToDatabase() && !spec.runsUserSql() && growth < CLEAR_ERRORS * error) {
      return NONE;
    }
    // A growth that is hardly larger than its error is mostly chance, and is shrunk towards 0.
    double likely = growth > error ? growth * (1 - Math.pow(error / growth, 4)) : 0;
    return new Slowdown(
        MessageCosts.storedRows(view, group, recovery.phaseState().start()),
        lastRows,
        likely,
        error,
        spec.isExternal() ? OptionalDouble.empty() : pagesFactor(view, rows),
        costs.points().size());
  }

  /** Postgres reports its counters a second or so late, so the first seconds are left out. */
  private static OptionalDouble pagesFactor(RunView view, SeriesSlice all) {
    SeriesSlice rows = all.skip(2);
    if (rows.size() < 4) {
      return OptionalDouble.empty();
    }
    double factor =
        pagesPerMessage(view, rows.skip(rows.size() / 2))
            / pagesPerMessage(view, rows.range(0, rows.size() / 2));
    return Double.isFinite(factor) && factor > 0
        ? OptionalDouble.of(factor)
        : OptionalDouble.empty();
  }

  private static double pagesPerMessage(RunView view, SeriesSlice rows) {
    double written =
        view.groups().stream()
            .filter(group -> view.drill().group(group).writesToDatabase())
            .mapToDouble(group -> rows.count(GroupTally.Counter.DRAINED, group))
            .sum();
    return rows.increase(Gauge.POSTGRES_PAGES.key()) / written;
  }

  /** Returns whether each statement touched more pages as the tables grew, as a scan does. */
  public boolean readsMore() {
    return growth > 0 && pages.orElse(0) >= MIN_PAGES_FACTOR;
  }

  /** Returns whether the cost is expected to go on rising in a straight line. */
  public boolean isLinear() {
    return readsMore() || growth >= LINEAR_GROWTH;
  }

  /**
   * Returns whether a message's cost rose by a factor, and clearly more than chance accounts for.
   */
  public boolean exceeds(double factor) {
    return observedFactor() >= factor && (readsMore() || growth >= CLEAR_ERRORS * growthError);
  }

  /**
   * Returns how many times as long a message took at the end of the fitted seconds as at the start.
   */
  public double observedFactor() {
    return 1 / (1 + growth * (firstRows / lastRows - 1));
  }

  /**
   * Returns the cost at some rows.
   *
   * @param spent whether the run's trend came from indexes that have outgrown memory, and so is
   *     over
   */
  double cost(SpeedEstimate estimate, double rows, boolean spent) {
    double times = rows / lastRows;
    if (times <= 1) {
      return isLinear()
          ? 1 + growth * (times - 1)
          : Math.max(
              1 - growth,
              1 + LOGARITHM_END_SLOPE * growth * Math.log(Math.max(times, Double.MIN_NORMAL)));
    }
    double power = power(estimate);
    double slope =
        Math.max(0, (spent && !isLinear() ? 0 : growth) + estimate.slowness() * growthError);
    double slopeAtEnd = isLinear() || power == 1 ? slope : slope * LOGARITHM_END_SLOPE;
    return 1 + slopeAtEnd * (power == 0 ? Math.log(times) : (Math.pow(times, power) - 1) / power);
  }

  /**
   * Unless steady costs and pages show that the statements do no more than before, the cost may
   * rise in a straight line. A scan also gets slower for each page as it outgrows the processor's
   * caches, which a few points cannot show.
   */
  private double power(SpeedEstimate estimate) {
    return switch (estimate) {
      case EXPECTED -> isLinear() ? 1 : 0;
      case FAST -> isLinear() ? 0.95 : 0;
      case SLOW ->
          isLinear()
              ? 1.05 + UNSEEN_CURVATURE / (points * points)
              : pages.isEmpty() || growthError >= UNCLEAR_ERROR ? 1 : 0.35;
    };
  }
}

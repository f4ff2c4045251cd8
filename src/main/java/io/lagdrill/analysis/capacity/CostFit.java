package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.analysis.run.TimeBreakdown;
import io.lagdrill.analysis.run.TimeBreakdown.Activity;
import io.lagdrill.core.signal.Signal;

/**
 * Fits a {@link SpeedCurve} to what a group's messages cost.
 *
 * @param speedAtEnd the speed of a warm JVM at the end of the fitted seconds, as a factor on the
 *     mean speed that was measured in the steady ones
 */
record CostFit(SpeedCurve curve, double speedAtEnd) {
  /**
   * The first second has the first fetch and the first plans, and is left out if this many remain.
   */
  private static final int MIN_TREND_ROWS = 4;

  private static final int MIN_LEVEL_ROWS = 4;

  /** Under this share of time in work and writes, an uncapped group is measured by the clock. */
  private static final double MIN_BUSY_SHARE = 0.5;

  /**
   * Fits the trend to all of the busy seconds, and the level to the steady ones.
   *
   * @param headroom how many times its measured rate the group could drain with all consumers at
   *     work and no cap
   */
  static CostFit of(
      RunView view,
      RecoveryResult recovery,
      SeriesSlice busy,
      SeriesSlice steady,
      int consumers,
      double headroom) {
    String group = recovery.group();
    TimeBreakdown time = TimeBreakdown.of(view, group, steady, consumers);
    double busyShare = time.share(Activity.WORK) + time.writing();
    boolean byClock = busyShare + time.share(Activity.CAPPED, Activity.IDLE) < MIN_BUSY_SHARE;
    WarmUp warmUp =
        view.drill().group(group).isExternal() ? WarmUp.none(view) : WarmUp.of(view, busy);
    SeriesSlice trendRows = busy.size() > MIN_TREND_ROWS ? busy.skip(1) : busy;
    MessageCosts trend = MessageCosts.of(view, group, trendRows, warmUp, byClock);
    Slowdown slowdown = Slowdown.fit(view, recovery, trendRows, trend);

    // A group that was still getting faster, as on a server that has just started, is taken at its
    // latest speed.
    MessageCosts.Line line = trend.line();
    boolean stillWarming = line.slope() < -line.slopeError();
    SeriesSlice latest =
        stillWarming
            ? steady.skip(
                Math.max(0, Math.min(steady.size() - MIN_LEVEL_ROWS, 2 * steady.size() / 3)))
            : steady;
    MessageCosts warm =
        MessageCosts.of(
            view,
            group,
            latest.sum(Signal.DRAIN_RATE.key(group)) > 0 ? latest : steady,
            warmUp,
            byClock);
    double measuredCost =
        MessageCosts.of(view, group, steady, WarmUp.none(view), byClock).meanCost();
    double slowedShare = byClock ? 1 : Math.min(1, busyShare * headroom);
    double warmCost = measuredCost > 0 ? 1 + slowedShare * (warm.meanCost() / measuredCost - 1) : 1;

    double scatter = measuredCost > 0 ? line.scatter() : 0;
    double workShare = byClock || busyShare == 0 ? 0 : time.share(Activity.WORK) / busyShare;
    SpeedCurve curve =
        new SpeedCurve(
            slowdown,
            IndexGrowth.of(view, group, trendRows).orElse(null),
            new Spread(scatter, 1 - workShare),
            slowedShare);
    return new CostFit(
        curve, 1 / (warmCost * curve.factor(warm.meanRows() - slowdown.firstRows())));
  }
}

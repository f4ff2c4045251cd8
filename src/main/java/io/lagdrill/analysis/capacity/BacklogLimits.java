package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.capacity.Assumption.Fixed;
import io.lagdrill.analysis.capacity.Assumption.MissingData;
import io.lagdrill.analysis.capacity.CapacityFigure.Basis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import java.util.List;
import java.util.Map;

/**
 * Computes the largest backlog and the longest outage that one group recovers from, within the
 * budget, the disks and retention.
 */
final class BacklogLimits {
  static final Rate NO_TRAFFIC = new Rate(0, Rate.Kind.MESSAGES);

  /**
   * A backlog that missed its budget is at least this much too large, so that the two never read
   * alike.
   */
  private static final double MIN_EXCESS = 0.01;

  final CapacityFigure stopped;
  final CapacityFigure live;
  final CapacityFigure outage;

  private final RecoveryModel model;
  private final RunView view;
  private final StorageLimits storage;
  private final String group;

  BacklogLimits(RecoveryModel model, StorageLimits storage, DrainFit fit) {
    this.model = model;
    this.storage = storage;
    view = model.view();
    group = fit.group();
    CapacityFigure withoutTraffic =
        agreeWithRun(withinBudget(NO_TRAFFIC, Fixed.PRODUCERS_STOPPED), NO_TRAFFIC);
    stopped = withinStorage(withoutTraffic);
    double inflow = view.normalInflow(group);
    if (!Double.isFinite(inflow)) {
      live = CapacityFigure.notMeasured(Dimension.COUNT, MissingData.WORKLOAD_RATE_IS_MAX);
    } else {
      // Traffic can happen to keep a group out of its slowest steps. Nobody should plan on that, so
      // traffic takes at least its share of the group's highest rate.
      double left = Math.max(0, 1 - inflow / (fit.rates().solo() * fit.curve().factor(0)));
      CapacityFigure simulated =
          withinBudget(ForecastScenario.NORMAL_TRAFFIC, Fixed.NORMAL_TRAFFIC);
      live =
          withinStorage(
              agreeWithRun(
                      simulated.withValue(
                          Math.min(simulated.value(), withoutTraffic.value() * left)),
                      ForecastScenario.NORMAL_TRAFFIC)
                  .atMost(withoutTraffic));
    }
    outage =
        !live.isKnown() || inflow == 0
            ? CapacityFigure.notMeasured(Dimension.SECONDS, MissingData.NO_NORMAL_TRAFFIC)
            : new CapacityFigure(
                Dimension.SECONDS,
                live.value() / inflow,
                live.low() / inflow,
                live.high() / inflow,
                live.basis(),
                live.kind(),
                live.assumption() == Fixed.NORMAL_TRAFFIC
                    ? Fixed.OUTAGE_LIMITED_BY_BUDGET
                    : live.assumption());
  }

  /** Returns the drill's backlog and steps under a constant rate of traffic, with no taper. */
  static ForecastScenario constantTraffic(RecoveryModel model, Rate rate) {
    return new ForecastScenario(model.drillScenario().backlog(), null, rate, false, true, Map.of());
  }

  private CapacityFigure withinBudget(Rate traffic, Assumption assumption) {
    ForecastScenario scenario = constantTraffic(model, traffic);
    CapacityFigure largest =
        CapacityFigure.estimated(
            Dimension.COUNT,
            estimate ->
                BacklogSearch.largest(
                    backlog ->
                        model.seconds(List.of(group), scenario.withBacklog(backlog), estimate),
                    model.budgetSeconds(),
                    scenario.backlog()),
            backlog -> Basis.forScale(backlog / scenario.backlog()),
            assumption);
    return largest
        .map(backlog -> backlog * model.lagShare(group))
        .neverIfInfinite(
            largest.value() > 0
                ? 0
                : model.seconds(List.of(group), scenario, SpeedEstimate.EXPECTED));
  }

  /**
   * Holds a figure to what the run showed. A backlog that recovered in time also does under less
   * traffic, and one that did not also fails under more.
   */
  private CapacityFigure agreeWithRun(CapacityFigure figure, Rate traffic) {
    RecoveryResult run = model.reference(group);
    double seconds = Calibration.undisturbedSeconds(view, run).orElse(Double.NaN);
    double inflow = model.inflow(constantTraffic(model, traffic), group);
    double runInflow = model.inflow(model.drillScenario(), group);
    boolean constant = run.phase().taper() == null && run.phase().ramp().isZero();
    double budget = model.budgetSeconds();
    double backlog = (double) run.startLag();
    if (run.caughtUp()
        && seconds <= budget
        && (inflow == 0 || (constant && inflow <= runInflow))
        && figure.value() < backlog) {
      return figure
          .withValue(backlog)
          .withKind(CapacityFigure.Kind.NUMBER)
          .withBasis(
              run.seconds() <= budget ? Basis.MEASURED : Basis.MODELLED, figure.assumption());
    }
    return seconds > budget && constant && inflow >= runInflow
        ? figure.withValue(Math.min(figure.value(), backlog * (1 - MIN_EXCESS)))
        : figure;
  }

  private CapacityFigure withinStorage(CapacityFigure figure) {
    double share = view.drill().shareOf(group, view.drill().workload().shares());
    CapacityFigure retention = storage.retention(view.drill().topicsOf(group));
    return within(
        within(figure, storage.disk().map(messages -> messages * share), Fixed.LIMITED_BY_DISK),
        retention.map(messages -> messages * share),
        Fixed.LIMITED_BY_RETENTION);
  }

  /**
   * Returns the smaller of a figure and a limit, with the basis and the assumption of the one that
   * decides.
   */
  static CapacityFigure within(CapacityFigure figure, CapacityFigure limit, Assumption limited) {
    if (!limit.isKnown() || figure.kind() != CapacityFigure.Kind.NUMBER) {
      return figure;
    }
    return limit.value() < figure.value()
        ? figure.atMost(limit).withBasis(limit.basis(), limited)
        : figure.atMost(limit);
  }
}

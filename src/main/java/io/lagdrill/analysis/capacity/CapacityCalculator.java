package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.capacity.Assumption.Fixed;
import io.lagdrill.analysis.capacity.Assumption.MissingData;
import io.lagdrill.analysis.capacity.CapacityEstimate.Limits;
import io.lagdrill.analysis.capacity.CapacityEstimate.Traffic;
import io.lagdrill.analysis.capacity.CapacityFigure.Basis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Computes a run's {@link CapacityEstimate} by simulating recoveries on its model. */
public final class CapacityCalculator {
  private static final int CURVE_INTERVALS = 6;

  private final RunView view;
  private final RecoveryModel model;
  private final StorageLimits storage;

  public CapacityCalculator(RunView view, RecoveryModel model) {
    this.view = view;
    this.model = model;
    storage = new StorageLimits(view);
  }

  public CapacityEstimate capacity() {
    Map<String, Limits> groups = new LinkedHashMap<>();
    Limits missing = model.missingData().map(Limits::notMeasured).orElse(null);
    if (missing != null) {
      view.groups().forEach(group -> groups.put(group, missing));
      return new CapacityEstimate(
          model,
          Double.NaN,
          groups,
          missing,
          storage.disk(),
          storage.retention(),
          Optional.empty(),
          Optional.empty(),
          List.of());
    }
    view.groups().forEach(group -> groups.put(group, limits(group)));
    Limits overall = overall(groups);
    Optional<ForecastScenario> outage =
        Optional.ofNullable(view.drill().forecast().outage())
            .filter(length -> !view.smoke())
            .map(length ->
                ForecastScenario.ofOutage(
                    view.drill(), length, ForecastScenario.NORMAL_TRAFFIC, Map.of()));
    return new CapacityEstimate(
        model,
        model.budgetSeconds(),
        groups,
        overall,
        storage.disk(),
        storage.retention(),
        outage.map(scenario -> Forecast.of(model, scenario, model.budgetSeconds())),
        Optional.of(curve(overall.backlogStopped().value())),
        hasNormalRate()
            ? new ResourceNeeds(view, model, outage.orElse(model.drillScenario())).all()
            : List.of());
  }

  private boolean hasNormalRate() {
    return Double.isFinite(view.drill().workload().normalPerSecond());
  }

  private Limits limits(String group) {
    DrainFit fit = model.fit(group).orElse(null);
    if (fit == null || model.lagShare(group) == 0) {
      return Limits.notMeasured(model.whyNotMeasured(group));
    }
    BacklogLimits backlogs = new BacklogLimits(model, storage, fit);
    return new Limits(
        sustainedRate(fit),
        fit,
        backlogs.stopped,
        backlogs.live,
        backlogs.outage,
        stepCost(List.of(group)));
  }

  /**
   * Returns the sustained rate that the other pages show for the group, with the range for another
   * run. If faults lowered that rate, it is the low end of the range, and the figure is the rate
   * without them.
   */
  private CapacityFigure sustainedRate(DrainFit fit) {
    RecoveryResult slowest = view.slowest(fit.group()).orElseThrow();
    double fitted = fit.rows().rate(Signal.DRAIN_RATE.key(fit.group())).orElseThrow();
    double sustained = view.rate(slowest).orElse(fitted);
    SeriesSlice rows =
        view.rows(slowest).between(slowest.fullSpeedFrom(), slowest.fullSpeedUntil());
    boolean faulted =
        view.disturbances().withoutFaults(rows).size() < rows.size() && fitted > sustained;
    double rate = faulted ? fitted : sustained;
    double fastest = Math.max(rate, view.settings(fit.group()).orElseThrow().maxRate());
    return CapacityFigure.of(
        Dimension.RATE,
        rate,
        Math.min(sustained, rate * SpeedEstimate.SLOW.speedFactor(fit.spread())),
        Math.min(fastest, rate * SpeedEstimate.FAST.speedFactor(fit.spread())),
        Basis.MEASURED,
        faulted ? Fixed.WITHOUT_FAULTS : Fixed.SUSTAINED);
  }

  /** Returns the time that the steps add to the recovery of the slowest of some groups. */
  private CapacityFigure stepCost(List<String> groups) {
    if (!model.hasSteps()) {
      return CapacityFigure.of(Dimension.SECONDS, 0, 0, 0, Basis.DECLARED, Fixed.NO_STEPS)
          .withKind(CapacityFigure.Kind.NO_STEPS);
    }
    ForecastScenario scenario = model.drillScenario();
    CapacityFigure cost =
        CapacityFigure.estimated(
            Dimension.SECONDS,
            estimate -> {
              double added =
                  model.seconds(groups, scenario, estimate)
                      - model.seconds(groups, scenario.withoutSteps(), estimate);
              return Double.isNaN(added) ? Double.POSITIVE_INFINITY : Math.max(0, Math.rint(added));
            },
            seconds -> Basis.MODELLED,
            Fixed.STEPS_COMPARED);
    return cost.neverIfInfinite(cost.value());
  }

  private Limits overall(Map<String, Limits> groups) {
    Map<String, Limits> measured = new LinkedHashMap<>(groups);
    measured.values().removeIf(limits -> !limits.rate().isKnown());
    Limits slowest = view.slowest().map(RecoveryResult::group).map(measured::get).orElse(null);
    if (slowest == null) {
      boolean rejected =
          view.slowest()
              .filter(one -> model.whyNotMeasured(one.group()) == MissingData.REJECTIONS)
              .isPresent();
      return Limits.notMeasured(
          rejected ? MissingData.REJECTIONS : MissingData.SLOWEST_GROUP_NOT_MEASURED);
    }
    // A group that was too fast to measure loses messages to retention all the same.
    CapacityFigure retention =
        storage.retention(
            view.groups().stream()
                .flatMap(group -> view.drill().topicsOf(group).stream())
                .distinct()
                .toList());
    CapacityFigure retainedBacklog =
        retention.map(messages -> messages * ForecastScenario.largestShare(view.drill()));
    CapacityFigure retainedSeconds =
        retention.map(messages -> messages / view.drill().workload().normalPerSecond());
    return new Limits(
        measured.size() > 1
            ? combinedRate(measured.values().stream().map(Limits::rate).toList())
            : slowest.rate(),
        slowest.fit(),
        BacklogLimits.within(
            smallest(measured, Limits::backlogStopped, model::lagShare),
            retainedBacklog,
            Fixed.LIMITED_BY_RETENTION),
        BacklogLimits.within(
            smallest(measured, Limits::backlogLive, model::lagShare),
            retainedBacklog,
            Fixed.LIMITED_BY_RETENTION),
        BacklogLimits.within(
            smallest(measured, Limits::longestOutage, group -> 1),
            retainedSeconds,
            Fixed.LIMITED_BY_RETENTION),
        stepCost(List.copyOf(measured.keySet())));
  }

  /** Returns the rate that the groups reached together, with their ranges scaled to it. */
  private CapacityFigure combinedRate(List<CapacityFigure> rates) {
    double sum = rates.stream().mapToDouble(CapacityFigure::value).sum();
    double sustained = view.recoveryRate().orElse(sum);
    boolean faulted = rates.stream().anyMatch(rate -> rate.assumption() == Fixed.WITHOUT_FAULTS);
    double combined = faulted ? Math.max(sustained, sum) : sustained;
    return CapacityFigure.of(
        Dimension.RATE,
        combined,
        Math.min(sustained, combined / sum * rates.stream().mapToDouble(CapacityFigure::low).sum()),
        combined / sum * rates.stream().mapToDouble(CapacityFigure::high).sum(),
        Basis.MEASURED,
        faulted ? Fixed.WITHOUT_FAULTS : Fixed.GROUPS_SUMMED);
  }

  /** Returns the smallest of the groups' figures, after dividing each by its group's divisor. */
  private static CapacityFigure smallest(
      Map<String, Limits> groups,
      Function<Limits, CapacityFigure> figure,
      ToDoubleFunction<String> divisor) {
    return groups.entrySet().stream()
        .map(group ->
            figure
                .apply(group.getValue())
                .map(value -> value / divisor.applyAsDouble(group.getKey())))
        .reduce(CapacityFigure::min)
        .orElseThrow();
  }

  private CapacityEstimate.Curve curve(double largestBacklog) {
    ForecastScenario drill = model.drillScenario();
    // The largest backlog may be NaN, which Math.max would pass on.
    double end = 1.25 * (largestBacklog > drill.backlog() ? largestBacklog : drill.backlog());
    SortedSet<Double> backlogs = new TreeSet<>(List.of(drill.backlog()));
    IntStream.rangeClosed(0, CURVE_INTERVALS)
        .forEach(point -> backlogs.add(Math.rint(end * point / CURVE_INTERVALS)));
    Map<Traffic, ForecastScenario> scenarios = new EnumMap<>(Traffic.class);
    scenarios.put(Traffic.STOPPED, BacklogLimits.constantTraffic(model, BacklogLimits.NO_TRAFFIC));
    if (hasNormalRate()) {
      scenarios.put(
          Traffic.NORMAL, BacklogLimits.constantTraffic(model, ForecastScenario.NORMAL_TRAFFIC));
    }
    List<String> groups = model.measuredGroups();
    double drillSeconds = model.seconds(groups, drill, SpeedEstimate.EXPECTED);
    if (scenarios.values().stream()
        .noneMatch(other -> model.seconds(groups, other, SpeedEstimate.EXPECTED) == drillSeconds)) {
      scenarios.put(Traffic.AS_IN_DRILL, drill);
    }
    Map<Traffic, List<CapacityFigure>> times = new EnumMap<>(Traffic.class);
    scenarios.forEach((traffic, scenario) ->
        times.put(
            traffic,
            backlogs.stream()
                .map(backlog -> model.recoveryTime(groups, scenario.withBacklog(backlog)))
                .toList()));
    return new CapacityEstimate.Curve(List.copyOf(backlogs), drill.backlog(), times);
  }
}

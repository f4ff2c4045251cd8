package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.capacity.Assumption.Fixed;
import io.lagdrill.analysis.capacity.Assumption.MissingData;
import io.lagdrill.analysis.capacity.CapacityEstimate.Limits;
import io.lagdrill.analysis.capacity.CapacityEstimate.Traffic;
import io.lagdrill.analysis.capacity.CapacityFigure.Basis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import java.util.EnumMap;
import java.util.HashMap;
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
  private static final int MAX_SEARCH_ITERATIONS = 8;

  /** The search for the largest backlog ends within this share of the budget. */
  private static final double SEARCH_TOLERANCE = 0.01;

  private static final Rate NO_TRAFFIC = new Rate(0, Rate.Kind.MESSAGES);
  private static final Rate NORMAL_TRAFFIC = new Rate(1, Rate.Kind.SHARE);

  private final RunView view;
  private final RecoveryModel model;
  private final StorageLimits storage;
  private final Map<CacheKey, Map<String, Double>> simulated = new HashMap<>();

  private record CacheKey(ForecastScenario scenario, SpeedEstimate estimate) {}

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
          List.of());
    }
    view.groups().forEach(group -> groups.put(group, limits(group)));
    Limits overall = overall(groups);
    return new CapacityEstimate(
        model,
        model.budgetSeconds(),
        groups,
        overall,
        storage.disk(),
        storage.retention(),
        Optional.of(curve(overall.backlogStopped().value())),
        hasNormalRate() ? new ResourceNeeds(view, model, stepSlowdowns()).all() : List.of());
  }

  private boolean hasNormalRate() {
    return Double.isFinite(view.drill().workload().normalPerSecond());
  }

  /** Returns, by group, the factor by which the steps lengthen the recovery. */
  private Map<String, Double> stepSlowdowns() {
    ForecastScenario scenario = constantTraffic(NO_TRAFFIC);
    Map<String, Double> withoutSteps =
        secondsByGroup(scenario.withoutSteps(), SpeedEstimate.EXPECTED);
    Map<String, Double> slowdowns = new HashMap<>(secondsByGroup(scenario, SpeedEstimate.EXPECTED));
    slowdowns.replaceAll(
        (group, seconds) ->
            Math.max(1, seconds / Math.max(1, withoutSteps.getOrDefault(group, seconds))));
    return slowdowns;
  }

  private Limits limits(String group) {
    DrainFit fit = model.fit(group).orElse(null);
    if (fit == null || model.lagShare(group) == 0) {
      return Limits.notMeasured(MissingData.GROUP_NOT_MEASURED);
    }
    Bottleneck bottleneck = fit.bottleneck();
    double maxSpeedFactor =
        bottleneck == Bottleneck.MAX_RATE ? 1 : SpeedEstimate.FAST.speedFactor(bottleneck);
    CapacityFigure rate =
        CapacityFigure.of(
            Dimension.RATE,
            fit.rate(),
            fit.rate() * SpeedEstimate.SLOW.speedFactor(bottleneck),
            fit.rate() * maxSpeedFactor,
            Basis.MEASURED,
            Fixed.FULL_SPEED);
    CapacityFigure stopped = largestBacklog(group, NO_TRAFFIC, Fixed.PRODUCERS_STOPPED);
    // Traffic can happen to keep a group out of its slowest steps. Nobody should plan on that, so
    // the backlog under traffic is never the larger one.
    CapacityFigure live =
        hasNormalRate()
            ? largestBacklog(group, NORMAL_TRAFFIC, Fixed.NORMAL_TRAFFIC).atMost(stopped)
            : CapacityFigure.notMeasured(Dimension.COUNT, MissingData.WORKLOAD_RATE_IS_MAX);
    return new Limits(
        rate, fit, stopped, live, longestOutage(group, live), stepCost(List.of(group)));
  }

  /** Returns the drill's backlog and steps under a constant rate of traffic, with no taper. */
  private ForecastScenario constantTraffic(Rate rate) {
    return new ForecastScenario(model.drillScenario().backlog(), rate, false, true, Map.of());
  }

  private Map<String, Double> secondsByGroup(ForecastScenario scenario, SpeedEstimate estimate) {
    return simulated.computeIfAbsent(
        new CacheKey(scenario, estimate), key -> model.simulate(scenario, estimate));
  }

  /** Returns the recovery time of the slowest of some groups. */
  private double seconds(List<String> groups, ForecastScenario scenario, SpeedEstimate estimate) {
    Map<String, Double> seconds = secondsByGroup(scenario, estimate);
    return groups.stream().mapToDouble(group -> seconds.getOrDefault(group, 0.0)).max().orElse(0);
  }

  private CapacityFigure largestBacklog(String group, Rate traffic, Assumption assumption) {
    ForecastScenario scenario = constantTraffic(traffic);
    return CapacityFigure.estimated(
            Dimension.COUNT,
            estimate -> searchBacklog(group, scenario, estimate),
            backlog -> Basis.forScale(backlog / scenario.backlog()),
            assumption)
        .map(backlog -> backlog * model.lagShare(group))
        .neverIfInfinite(seconds(List.of(group), scenario, SpeedEstimate.EXPECTED));
  }

  /**
   * Finds the backlog from which a group recovers in exactly the budget. Time is nearly linear in
   * the backlog, so each guess is interpolated between the last one under and the last one over.
   */
  private double searchBacklog(String group, ForecastScenario scenario, SpeedEstimate estimate) {
    double budget = model.budgetSeconds();
    double under = 0;
    double underSeconds = 0;
    double over = Double.NaN;
    double overSeconds = Double.NaN;
    double guess = scenario.backlog();
    for (int iteration = 0; iteration < MAX_SEARCH_ITERATIONS; iteration++) {
      double seconds = seconds(List.of(group), scenario.withBacklog(guess), estimate);
      if (Double.isInfinite(seconds)) {
        return under;
      }
      if (seconds <= budget) {
        under = guess;
        underSeconds = seconds;
      } else {
        over = guess;
        overSeconds = seconds;
      }
      guess =
          Double.isNaN(over)
              ? under * budget / Math.max(1, underSeconds)
              : under + (over - under) * (budget - underSeconds) / (overSeconds - underSeconds);
      if (Math.abs(seconds - budget) <= Math.max(0.5, SEARCH_TOLERANCE * budget)) {
        break;
      }
    }
    return guess;
  }

  private CapacityFigure longestOutage(String group, CapacityFigure backlog) {
    double inflow = view.normalInflow(group);
    if (!backlog.isKnown() || inflow == 0) {
      return CapacityFigure.notMeasured(Dimension.SECONDS, MissingData.NO_NORMAL_TRAFFIC);
    }
    double storageSeconds = storage.longestOutageSeconds();
    return CapacityFigure.of(
            Dimension.SECONDS,
            backlog.value(),
            backlog.low(),
            backlog.high(),
            backlog.basis(),
            storageSeconds < backlog.value() / inflow
                ? Fixed.OUTAGE_LIMITED_BY_STORAGE
                : Fixed.OUTAGE_LIMITED_BY_BUDGET)
        .map(messages -> Math.min(storageSeconds, messages / inflow))
        .withKind(backlog.kind());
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
                  seconds(groups, scenario, estimate)
                      - seconds(groups, scenario.withoutSteps(), estimate);
              return Double.isNaN(added) ? Double.POSITIVE_INFINITY : Math.max(0, Math.rint(added));
            },
            seconds -> Basis.MEASURED,
            Fixed.STEPS_COMPARED);
    return cost.neverIfInfinite(cost.value());
  }

  private Limits overall(Map<String, Limits> groups) {
    Map<String, Limits> measured = new LinkedHashMap<>(groups);
    measured.values().removeIf(limits -> !limits.rate().isKnown());
    Limits slowest = view.slowest().map(RecoveryResult::group).map(measured::get).orElse(null);
    if (slowest == null) {
      return Limits.notMeasured(MissingData.SLOWEST_GROUP_NOT_MEASURED);
    }
    return new Limits(
        measured.size() > 1
            ? combinedRate(measured.values().stream().map(Limits::rate).toList())
            : slowest.rate(),
        slowest.fit(),
        smallest(measured, Limits::backlogStopped, model::lagShare),
        smallest(measured, Limits::backlogLive, model::lagShare),
        smallest(measured, Limits::longestOutage, group -> 1),
        stepCost(List.copyOf(measured.keySet())));
  }

  /** Returns the rate that the groups reached together, with their ranges scaled to it. */
  private CapacityFigure combinedRate(List<CapacityFigure> rates) {
    double sum = rates.stream().mapToDouble(CapacityFigure::value).sum();
    double combined = view.recoveryRate().orElse(sum);
    return CapacityFigure.of(
        Dimension.RATE,
        combined,
        combined / sum * rates.stream().mapToDouble(CapacityFigure::low).sum(),
        combined / sum * rates.stream().mapToDouble(CapacityFigure::high).sum(),
        Basis.MEASURED,
        Fixed.GROUPS_SUMMED);
  }

  /** Returns the smallest of the groups' figures, after dividing each by its group's divisor. */
  private static CapacityFigure smallest(
      Map<String, Limits> groups,
      Function<Limits, CapacityFigure> figure,
      ToDoubleFunction<String> divisor) {
    return groups.entrySet().stream()
        .map(
            group ->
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
    scenarios.put(Traffic.STOPPED, constantTraffic(NO_TRAFFIC));
    if (hasNormalRate()) {
      scenarios.put(Traffic.NORMAL, constantTraffic(NORMAL_TRAFFIC));
    }
    double drillSeconds = seconds(view.groups(), drill, SpeedEstimate.EXPECTED);
    if (scenarios.values().stream()
        .noneMatch(
            other -> seconds(view.groups(), other, SpeedEstimate.EXPECTED) == drillSeconds)) {
      scenarios.put(Traffic.AS_IN_DRILL, drill);
    }
    Map<Traffic, List<CapacityFigure>> times = new EnumMap<>(Traffic.class);
    scenarios.forEach(
        (traffic, scenario) ->
            times.put(
                traffic,
                backlogs.stream().map(scenario::withBacklog).map(this::recoveryTime).toList()));
    return new CapacityEstimate.Curve(List.copyOf(backlogs), drill.backlog(), times);
  }

  private CapacityFigure recoveryTime(ForecastScenario scenario) {
    return model.recoveryTime(
        scenario,
        estimate -> scenario.backlog() == 0 ? 0 : seconds(view.groups(), scenario, estimate));
  }
}

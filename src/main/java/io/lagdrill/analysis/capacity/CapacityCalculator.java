package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import java.util.Arrays;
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

/** Works out a run's {@link CapacityEstimate} by asking its model. */
public final class CapacityCalculator {
  private static final int CURVE_POINTS = 6;
  private static final int MOST_GUESSES = 8;
  private static final double NEAR_ENOUGH = 0.01;
  private static final Rate STOPPED = new Rate(0, Rate.Kind.MESSAGES);
  private static final Rate NORMAL = new Rate(1, Rate.Kind.SHARE);

  private final RunView view;
  private final RecoveryModel model;
  private final StorageLimits storage;
  private final Map<List<Object>, Map<String, Double>> played = new HashMap<>();

  public CapacityCalculator(RunView view, RecoveryModel model) {
    this.view = view;
    this.model = model;
    storage = new StorageLimits(view);
  }

  public CapacityEstimate capacity() {
    Map<String, CapacityEstimate.Limits> groups = new LinkedHashMap<>();
    String lack = model.lack().orElse(null);
    if (lack != null) {
      view.groups().forEach(group -> groups.put(group, unknown(lack)));
      return new CapacityEstimate(
          Double.NaN,
          groups,
          unknown(lack),
          storage.disk(),
          storage.retention(),
          Optional.empty(),
          List.of(),
          List.of());
    }
    view.groups().forEach(group -> groups.put(group, limits(group)));
    CapacityEstimate.Limits overall = overall(groups);
    Map<String, Double> stretch = new HashMap<>();
    ForecastScenario drilled = plain(STOPPED);
    Map<String, Double> hard = seconds(withoutSteps(drilled), RecoveryModel.Estimate.EXPECTED);
    seconds(drilled, RecoveryModel.Estimate.EXPECTED)
        .forEach(
            (group, soft) ->
                stretch.put(
                    group, Math.max(1, soft / Math.max(1, hard.getOrDefault(group, soft)))));
    return new CapacityEstimate(
        model.budget(),
        groups,
        overall,
        storage.disk(),
        storage.retention(),
        Optional.of(curve(overall.stopped().value())),
        normalKnown() ? new ResourceNeeds(view, model, stretch).all() : List.of(),
        model.assumptions());
  }

  private static CapacityEstimate.Limits unknown(String why) {
    CapacityFigure count = CapacityFigure.unknown(Dimension.COUNT, why);
    CapacityFigure time = CapacityFigure.unknown(Dimension.SECONDS, why);
    return new CapacityEstimate.Limits(
        CapacityFigure.unknown(Dimension.RATE, why), "unknown", count, count, time, time);
  }

  private boolean normalKnown() {
    return Double.isFinite(view.drill().workload().normalPerSecond());
  }

  private CapacityEstimate.Limits limits(String group) {
    DrainFit fit = model.fit(group).orElse(null);
    if (fit == null || model.part(group) == 0) {
      return unknown("it did not drain for 3s at full speed and free of faults");
    }
    double doubt = fit.bottleneck().doubt();
    double most =
        fit.bottleneck() == Bottleneck.MAX_RATE ? 1 : RecoveryModel.Estimate.FAST.speed(doubt);
    CapacityFigure rate =
        CapacityFigure.of(
            Dimension.RATE,
            fit.rate(),
            fit.rate() * RecoveryModel.Estimate.SLOW.speed(doubt),
            fit.rate() * most,
            CapacityFigure.Basis.MEASURED,
            "all of its consumers at work, once up to speed, before any step");
    CapacityFigure stopped = largest(group, STOPPED, "no traffic, no taper");
    // Traffic can happen to spare a group the worst of its steps, which is nothing to plan on.
    CapacityFigure live =
        normalKnown()
            ? largest(group, NORMAL, "normal traffic throughout, no taper").atMost(stopped)
            : CapacityFigure.unknown(Dimension.COUNT, "workload.rate is max");
    return new CapacityEstimate.Limits(
        rate,
        fit.bottleneck().words(),
        stopped,
        live,
        outage(group, live),
        landing(List.of(group)));
  }

  private ForecastScenario plain(Rate rate) {
    return new ForecastScenario(model.drilled().backlog(), rate, false, true, Map.of());
  }

  private static ForecastScenario withoutSteps(ForecastScenario scenario) {
    return new ForecastScenario(
        scenario.backlog(), scenario.rate(), scenario.taper(), false, scenario.consumers());
  }

  private Map<String, Double> seconds(ForecastScenario scenario, RecoveryModel.Estimate estimate) {
    return played.computeIfAbsent(
        List.of(scenario, estimate), key -> model.seconds(scenario, estimate));
  }

  private CapacityFigure largest(String group, Rate rate, String assumes) {
    double[] backlogs =
        Arrays.stream(RecoveryModel.Estimate.values())
            .mapToDouble(estimate -> solve(group, plain(rate), estimate))
            .toArray();
    double part = model.part(group);
    CapacityFigure figure =
        CapacityFigure.of(
            Dimension.COUNT,
            backlogs[0] * part,
            backlogs[1] * part,
            backlogs[2] * part,
            CapacityFigure.Basis.at(backlogs[0] / model.drilled().backlog()),
            assumes);
    return seconds(plain(rate), RecoveryModel.Estimate.EXPECTED)
            .getOrDefault(group, 0.0)
            .isInfinite()
        ? figure.saying(CapacityFigure.NEVER)
        : figure;
  }

  /**
   * Time rises with the backlog, nearly in a line, so each guess is read off the line through two.
   */
  private double solve(String group, ForecastScenario scenario, RecoveryModel.Estimate estimate) {
    double budget = model.budget();
    double under = 0;
    double underTime = 0;
    double over = Double.NaN;
    double overTime = Double.NaN;
    double guess = scenario.backlog();
    for (int tries = 0; tries < MOST_GUESSES; tries++) {
      double time = seconds(scenario.of(guess), estimate).getOrDefault(group, 0.0);
      if (Double.isInfinite(time)) {
        return under;
      }
      if (time <= budget) {
        under = guess;
        underTime = time;
      } else {
        over = guess;
        overTime = time;
      }
      guess =
          Double.isNaN(over)
              ? under * budget / Math.max(1, underTime)
              : under + (over - under) * (budget - underTime) / (overTime - underTime);
      if (Math.abs(time - budget) <= Math.max(0.5, NEAR_ENOUGH * budget)) {
        break;
      }
    }
    return guess;
  }

  private CapacityFigure outage(String group, CapacityFigure live) {
    double inflow = view.normalInflow(group);
    if (live.basis() == CapacityFigure.Basis.NOT_MEASURED || inflow == 0) {
      return CapacityFigure.unknown(Dimension.SECONDS, "no normal traffic is declared for it");
    }
    double most = storage.longestOutage();
    CapacityFigure outage =
        CapacityFigure.of(
            Dimension.SECONDS,
            Math.min(most, live.value() / inflow),
            Math.min(most, live.low() / inflow),
            Math.min(most, live.high() / inflow),
            live.basis(),
            "normal traffic throughout; "
                + (most < live.value() / inflow ? "disk or retention" : "the budget")
                + " sets the limit");
    return outage.saying(live.instead());
  }

  /** Of the slowest of some groups. */
  private CapacityFigure landing(List<String> groups) {
    double[] costs =
        Arrays.stream(RecoveryModel.Estimate.values())
            .mapToDouble(
                estimate ->
                    slowest(groups, model.drilled(), estimate)
                        - slowest(groups, withoutSteps(model.drilled()), estimate))
            .map(
                cost ->
                    Double.isNaN(cost) ? Double.POSITIVE_INFINITY : Math.max(0, Math.rint(cost)))
            .toArray();
    CapacityFigure figure =
        CapacityFigure.of(
            Dimension.SECONDS,
            costs[0],
            costs[1],
            costs[2],
            CapacityFigure.Basis.MEASURED,
            "the drill's recovery with its steps, against the same without");
    if (!model.hasSteps()) {
      return CapacityFigure.of(
              Dimension.SECONDS, 0, 0, 0, CapacityFigure.Basis.DECLARED, "the drill has no steps")
          .saying("no steps");
    }
    return Double.isFinite(costs[0]) ? figure : figure.saying(CapacityFigure.NEVER);
  }

  private double slowest(
      List<String> groups, ForecastScenario scenario, RecoveryModel.Estimate estimate) {
    Map<String, Double> seconds = seconds(scenario, estimate);
    return groups.stream().mapToDouble(group -> seconds.getOrDefault(group, 0.0)).max().orElse(0);
  }

  private CapacityEstimate.Limits overall(Map<String, CapacityEstimate.Limits> all) {
    Map<String, CapacityEstimate.Limits> groups = new LinkedHashMap<>(all);
    groups.values().removeIf(limits -> limits.rate().basis() == CapacityFigure.Basis.NOT_MEASURED);
    String last = view.slowest().map(RecoveryResult::group).orElse("");
    CapacityEstimate.Limits slowest = groups.get(last);
    if (slowest == null) {
      return unknown("the slowest group did not drain for 3s at full speed and free of faults");
    }
    CapacityFigure rate = slowest.rate();
    if (groups.size() > 1) {
      double sum = groups.values().stream().mapToDouble(limits -> limits.rate().value()).sum();
      double together = view.recoveryRate().orElse(sum);
      rate =
          CapacityFigure.of(
              Dimension.RATE,
              together,
              together
                  / sum
                  * groups.values().stream().mapToDouble(limits -> limits.rate().low()).sum(),
              together
                  / sum
                  * groups.values().stream().mapToDouble(limits -> limits.rate().high()).sum(),
              CapacityFigure.Basis.MEASURED,
              "all groups summed, until the first of them stepped down or caught up");
    }
    return new CapacityEstimate.Limits(
        rate,
        slowest.bound() + (all.size() > 1 ? ", in " + last : ""),
        least(groups, CapacityEstimate.Limits::stopped, model::part),
        least(groups, CapacityEstimate.Limits::live, model::part),
        least(groups, CapacityEstimate.Limits::outage, group -> 1),
        landing(List.copyOf(groups.keySet())));
  }

  private static CapacityFigure least(
      Map<String, CapacityEstimate.Limits> groups,
      Function<CapacityEstimate.Limits, CapacityFigure> which,
      ToDoubleFunction<String> part) {
    return groups.entrySet().stream()
        .map(
            group -> {
              CapacityFigure own = which.apply(group.getValue());
              double by = part.applyAsDouble(group.getKey());
              return new CapacityFigure(
                  own.unit(),
                  own.value() / by,
                  own.low() / by,
                  own.high() / by,
                  own.basis(),
                  own.instead(),
                  own.assumes());
            })
        .reduce(
            (one, other) -> {
              CapacityFigure less = Double.compare(other.value(), one.value()) < 0 ? other : one;
              return Double.isNaN(one.value() + other.value())
                  ? less
                  : new CapacityFigure(
                      less.unit(),
                      less.value(),
                      Math.min(one.low(), other.low()),
                      Math.min(one.high(), other.high()),
                      less.basis(),
                      less.instead(),
                      less.assumes());
            })
        .orElseThrow();
  }

  private CapacityEstimate.Curve curve(double largest) {
    ForecastScenario drilled = model.drilled();
    double end = 1.25 * (largest > drilled.backlog() ? largest : drilled.backlog());
    SortedSet<Double> backlogs = new TreeSet<>(List.of(drilled.backlog()));
    IntStream.rangeClosed(0, CURVE_POINTS)
        .forEach(point -> backlogs.add(Math.rint(end * point / CURVE_POINTS)));
    Map<String, ForecastScenario> traffic = new LinkedHashMap<>();
    traffic.put("producers stopped", plain(STOPPED));
    if (normalKnown()) {
      traffic.put("normal traffic", plain(NORMAL));
    }
    double time = slowest(view.groups(), drilled, RecoveryModel.Estimate.EXPECTED);
    if (traffic.values().stream()
        .noneMatch(
            other -> slowest(view.groups(), other, RecoveryModel.Estimate.EXPECTED) == time)) {
      traffic.put("the drill's traffic", drilled);
    }
    Map<String, List<CapacityFigure>> times = new LinkedHashMap<>();
    traffic.forEach(
        (name, scenario) ->
            times.put(name, backlogs.stream().map(backlog -> time(scenario.of(backlog))).toList()));
    return new CapacityEstimate.Curve(List.copyOf(backlogs), drilled.backlog(), times);
  }

  private CapacityFigure time(ForecastScenario scenario) {
    double[] times =
        Arrays.stream(RecoveryModel.Estimate.values())
            .mapToDouble(
                estimate ->
                    scenario.backlog() == 0 ? 0 : slowest(view.groups(), scenario, estimate))
            .toArray();
    return model.time(scenario, times[0], times[1], times[2]);
  }
}

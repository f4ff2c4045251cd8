package io.lagdrill.analysis;

import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Rate;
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

/** Works out a run's {@link Capacity} by asking its model. */
final class Sizing {
  private static final int CURVE_POINTS = 6;
  private static final int MOST_GUESSES = 8;
  private static final double NEAR_ENOUGH = 0.01;
  private static final Rate STOPPED = new Rate(0, Rate.Kind.MESSAGES);
  private static final Rate NORMAL = new Rate(1, Rate.Kind.SHARE);

  private final Facts facts;
  private final Model model;
  private final Room room;
  private final Map<List<Object>, Map<String, Double>> played = new HashMap<>();

  Sizing(Facts facts, Model model) {
    this.facts = facts;
    this.model = model;
    room = new Room(facts);
  }

  Capacity capacity() {
    Map<String, Capacity.Limits> groups = new LinkedHashMap<>();
    String lack = model.lack().orElse(null);
    if (lack != null) {
      facts.groups().forEach(group -> groups.put(group, unknown(lack)));
      return new Capacity(
          Double.NaN,
          groups,
          unknown(lack),
          room.disk(),
          room.retention(),
          Optional.empty(),
          List.of(),
          List.of());
    }
    facts.groups().forEach(group -> groups.put(group, limits(group)));
    Capacity.Limits overall = overall(groups);
    Map<String, Double> stretch = new HashMap<>();
    Scenario drilled = plain(STOPPED);
    Map<String, Double> hard = seconds(withoutSteps(drilled), Model.Luck.EXPECTED);
    seconds(drilled, Model.Luck.EXPECTED)
        .forEach(
            (group, soft) ->
                stretch.put(
                    group, Math.max(1, soft / Math.max(1, hard.getOrDefault(group, soft)))));
    return new Capacity(
        model.budget(),
        groups,
        overall,
        room.disk(),
        room.retention(),
        Optional.of(curve(overall.stopped().value())),
        normalKnown() ? new Needs(facts, model, stretch).all() : List.of(),
        model.assumptions());
  }

  private static Capacity.Limits unknown(String why) {
    Figure count = Figure.unknown(Dimension.COUNT, why);
    Figure time = Figure.unknown(Dimension.SECONDS, why);
    return new Capacity.Limits(
        Figure.unknown(Dimension.RATE, why), "unknown", count, count, time, time);
  }

  private boolean normalKnown() {
    return Double.isFinite(facts.drill().workload().normalPerSecond());
  }

  private Capacity.Limits limits(String group) {
    Fit fit = model.fit(group).orElse(null);
    if (fit == null || model.part(group) == 0) {
      return unknown("it did not drain for 3s at full speed and free of faults");
    }
    double doubt = fit.bound().doubt();
    double most = fit.bound() == Bound.MAX_RATE ? 1 : Model.Luck.FAST.speed(doubt);
    Figure rate =
        Figure.of(
            Dimension.RATE,
            fit.rate(),
            fit.rate() * Model.Luck.SLOW.speed(doubt),
            fit.rate() * most,
            Figure.Basis.MEASURED,
            "all of its consumers at work, once up to speed, before any step");
    Figure stopped = largest(group, STOPPED, "no traffic, no taper");
    // Traffic can happen to spare a group the worst of its steps, which is nothing to plan on.
    Figure live =
        normalKnown()
            ? largest(group, NORMAL, "normal traffic throughout, no taper").atMost(stopped)
            : Figure.unknown(Dimension.COUNT, "workload.rate is max");
    return new Capacity.Limits(
        rate, fit.bound().words(), stopped, live, outage(group, live), landing(List.of(group)));
  }

  private Scenario plain(Rate rate) {
    return new Scenario(model.drilled().backlog(), rate, false, true, Map.of());
  }

  private static Scenario withoutSteps(Scenario scenario) {
    return new Scenario(
        scenario.backlog(), scenario.rate(), scenario.taper(), false, scenario.consumers());
  }

  private Map<String, Double> seconds(Scenario scenario, Model.Luck luck) {
    return played.computeIfAbsent(List.of(scenario, luck), key -> model.seconds(scenario, luck));
  }

  private Figure largest(String group, Rate rate, String assumes) {
    double[] backlogs =
        Arrays.stream(Model.Luck.values())
            .mapToDouble(luck -> solve(group, plain(rate), luck))
            .toArray();
    double part = model.part(group);
    Figure figure =
        Figure.of(
            Dimension.COUNT,
            backlogs[0] * part,
            backlogs[1] * part,
            backlogs[2] * part,
            Figure.Basis.at(backlogs[0] / model.drilled().backlog()),
            assumes);
    return seconds(plain(rate), Model.Luck.EXPECTED).getOrDefault(group, 0.0).isInfinite()
        ? figure.saying(Figure.NEVER)
        : figure;
  }

  /**
   * Time rises with the backlog, nearly in a line, so each guess is read off the line through two.
   */
  private double solve(String group, Scenario scenario, Model.Luck luck) {
    double budget = model.budget();
    double under = 0;
    double underTime = 0;
    double over = Double.NaN;
    double overTime = Double.NaN;
    double guess = scenario.backlog();
    for (int tries = 0; tries < MOST_GUESSES; tries++) {
      double time = seconds(scenario.of(guess), luck).getOrDefault(group, 0.0);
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

  private Figure outage(String group, Figure live) {
    double inflow = facts.normalInflow(group);
    if (live.basis() == Figure.Basis.NOT_MEASURED || inflow == 0) {
      return Figure.unknown(Dimension.SECONDS, "no normal traffic is declared for it");
    }
    double most = room.longestOutage();
    Figure outage =
        Figure.of(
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
  private Figure landing(List<String> groups) {
    double[] costs =
        Arrays.stream(Model.Luck.values())
            .mapToDouble(
                luck ->
                    slowest(groups, model.drilled(), luck)
                        - slowest(groups, withoutSteps(model.drilled()), luck))
            .map(
                cost ->
                    Double.isNaN(cost) ? Double.POSITIVE_INFINITY : Math.max(0, Math.rint(cost)))
            .toArray();
    Figure figure =
        Figure.of(
            Dimension.SECONDS,
            costs[0],
            costs[1],
            costs[2],
            Figure.Basis.MEASURED,
            "the drill's recovery with its steps, against the same without");
    if (!model.hasSteps()) {
      return Figure.of(Dimension.SECONDS, 0, 0, 0, Figure.Basis.DECLARED, "the drill has no steps")
          .saying("no steps");
    }
    return Double.isFinite(costs[0]) ? figure : figure.saying(Figure.NEVER);
  }

  private double slowest(List<String> groups, Scenario scenario, Model.Luck luck) {
    Map<String, Double> seconds = seconds(scenario, luck);
    return groups.stream().mapToDouble(group -> seconds.getOrDefault(group, 0.0)).max().orElse(0);
  }

  private Capacity.Limits overall(Map<String, Capacity.Limits> all) {
    Map<String, Capacity.Limits> groups = new LinkedHashMap<>(all);
    groups.values().removeIf(limits -> limits.rate().basis() == Figure.Basis.NOT_MEASURED);
    String last = facts.slowest().map(Recovery::group).orElse("");
    Capacity.Limits slowest = groups.get(last);
    if (slowest == null) {
      return unknown("the slowest group did not drain for 3s at full speed and free of faults");
    }
    Figure rate = slowest.rate();
    if (groups.size() > 1) {
      double sum = groups.values().stream().mapToDouble(limits -> limits.rate().value()).sum();
      double together = facts.recoveryRate().orElse(sum);
      rate =
          Figure.of(
              Dimension.RATE,
              together,
              together
                  / sum
                  * groups.values().stream().mapToDouble(limits -> limits.rate().low()).sum(),
              together
                  / sum
                  * groups.values().stream().mapToDouble(limits -> limits.rate().high()).sum(),
              Figure.Basis.MEASURED,
              "all groups summed, until the first of them stepped down or caught up");
    }
    return new Capacity.Limits(
        rate,
        slowest.bound() + (all.size() > 1 ? ", in " + last : ""),
        least(groups, Capacity.Limits::stopped, model::part),
        least(groups, Capacity.Limits::live, model::part),
        least(groups, Capacity.Limits::outage, group -> 1),
        landing(List.copyOf(groups.keySet())));
  }

  private static Figure least(
      Map<String, Capacity.Limits> groups,
      Function<Capacity.Limits, Figure> which,
      ToDoubleFunction<String> part) {
    return groups.entrySet().stream()
        .map(
            group -> {
              Figure own = which.apply(group.getValue());
              double by = part.applyAsDouble(group.getKey());
              return new Figure(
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
              Figure less = Double.compare(other.value(), one.value()) < 0 ? other : one;
              return Double.isNaN(one.value() + other.value())
                  ? less
                  : new Figure(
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

  private Capacity.Curve curve(double largest) {
    Scenario drilled = model.drilled();
    double end = 1.25 * (largest > drilled.backlog() ? largest : drilled.backlog());
    SortedSet<Double> backlogs = new TreeSet<>(List.of(drilled.backlog()));
    IntStream.rangeClosed(0, CURVE_POINTS)
        .forEach(point -> backlogs.add(Math.rint(end * point / CURVE_POINTS)));
    Map<String, Scenario> traffic = new LinkedHashMap<>();
    traffic.put("producers stopped", plain(STOPPED));
    if (normalKnown()) {
      traffic.put("normal traffic", plain(NORMAL));
    }
    double time = slowest(facts.groups(), drilled, Model.Luck.EXPECTED);
    if (traffic.values().stream()
        .noneMatch(other -> slowest(facts.groups(), other, Model.Luck.EXPECTED) == time)) {
      traffic.put("the drill's traffic", drilled);
    }
    Map<String, List<Figure>> times = new LinkedHashMap<>();
    traffic.forEach(
        (name, scenario) ->
            times.put(name, backlogs.stream().map(backlog -> time(scenario.of(backlog))).toList()));
    return new Capacity.Curve(List.copyOf(backlogs), drilled.backlog(), times);
  }

  private Figure time(Scenario scenario) {
    double[] times =
        Arrays.stream(Model.Luck.values())
            .mapToDouble(
                luck -> scenario.backlog() == 0 ? 0 : slowest(facts.groups(), scenario, luck))
            .toArray();
    return model.time(scenario, times[0], times[1], times[2]);
  }
}

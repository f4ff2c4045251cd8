package io.lagdrill.analysis;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.Command;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.model.Cluster;
import io.lagdrill.model.Simulation;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Rate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A cluster fitted to a run, against which the engine itself plays recoveries that did not happen.
 */
public final class Model {
  /** A recovery that takes longer is said never to end. */
  private static final Duration NEVER = Duration.ofDays(30);

  /** The three speeds that give a figure and its range. */
  enum Luck {
    EXPECTED,
    FAST,
    SLOW;

    double speed(double doubt) {
      return switch (this) {
        case EXPECTED -> 1;
        case FAST -> 1 / (1 - 1.25 * doubt);
        case SLOW -> 1 - doubt;
      };
    }
  }

  private final Facts facts;
  private final Map<String, Fit> fits = new LinkedHashMap<>();
  private final List<Guard> throttles;
  private final List<Response> responses;

  Model(Facts facts, List<FaultCost> faults) {
    this.facts = facts;
    facts
        .groups()
        .forEach(group -> Fitting.of(facts, group, faults).ifPresent(fit -> fits.put(group, fit)));
    throttles =
        facts.drill().guards().stream()
            .filter(guard -> guard.then() == Guard.Action.THROTTLE_DRAIN)
            .toList();
    responses = throttles.stream().flatMap(guard -> Response.of(facts, guard).stream()).toList();
  }

  /** Empty for a group whose rate the run does not show. */
  Optional<Fit> fit(String group) {
    return Optional.ofNullable(fits.get(group)).filter(Fit::measured);
  }

  /** Why nothing can be forecast, if that is so. */
  public Optional<String> lack() {
    if (facts.recoveries().isEmpty()) {
      return Optional.of("no recovery began");
    }
    return fits.values().stream().anyMatch(Fit::measured)
        ? Optional.empty()
        : Optional.of(
            "no group drained for 3s at full speed and free of faults; drill a larger backlog");
  }

  /** The recovery that the model takes its budget, taper and steps from. */
  private Recovery reference() {
    return facts.slowest().orElseGet(() -> facts.recoveries().get(0));
  }

  public double budget() {
    return reference().budget();
  }

  boolean hasSteps() {
    return !reference().phase().steps().isEmpty();
  }

  /** The drill's own recovery. */
  public Scenario drilled() {
    double backlog = facts.groups().stream().mapToDouble(this::startLag).max().orElse(0);
    return new Scenario(Math.max(1, backlog), reference().phase().rate(), true, true, Map.of());
  }

  private double startLag(String group) {
    return (double) Objects.requireNonNullElse(reference().whole().group(group).startLag(), 0L);
  }

  /** A group's lag, as a part of the lag of the one furthest behind. */
  public double part(String group) {
    return startLag(group) / drilled().backlog();
  }

  public Optional<Bound> bound(String group) {
    return fit(group).map(Fit::bound);
  }

  /** Each group's recovery time. */
  public Map<String, Figure> forecast(Scenario scenario) {
    Map<String, Double> expected = seconds(scenario, Luck.EXPECTED);
    Map<String, Double> fast = seconds(scenario, Luck.FAST);
    Map<String, Double> slow = seconds(scenario, Luck.SLOW);
    Map<String, Figure> times = new LinkedHashMap<>();
    for (String group : facts.groups()) {
      Figure time =
          Figure.unknown(
              Dimension.SECONDS, "it did not drain for 3s at full speed and free of faults");
      if (expected.containsKey(group)) {
        time =
            time(
                scenario,
                expected.getOrDefault(group, 0.0),
                fast.getOrDefault(group, 0.0),
                slow.getOrDefault(group, 0.0));
      }
      times.put(group, time);
    }
    return times;
  }

  Figure time(Scenario scenario, double expected, double fast, double slow) {
    Figure time =
        Figure.of(
            Dimension.SECONDS,
            expected,
            fast,
            slow,
            Figure.Basis.at(scenario.backlog() / drilled().backlog()),
            "");
    return Double.isFinite(expected) ? time : time.saying(Figure.NEVER);
  }

  /** Of the groups that were measured; infinite for one that never catches up. */
  Map<String, Double> seconds(Scenario scenario, Luck luck) {
    Drill drill = drill(scenario);
    Map<String, Cluster.Consumers> groups = new HashMap<>();
    Map<String, Long> lags = new HashMap<>();
    List<Command> tunings = new ArrayList<>();
    Map<String, Double> shares = drill.workload().shares(reference().phase().shares());
    for (String group : facts.groups()) {
      groups.put(group, consumers(group, scenario, luck));
      lags.put(
          group,
          Math.max(
              0,
              Math.round(
                  scenario.backlog() * part(group)
                      - leadIn(scenario) * drill.shareOf(group, shares))));
      tunings.add(new Command.Tune(group, facts.tuning(group).orElseThrow(), ""));
    }
    double speed = luck.speed(Bound.GUARD.doubt());
    Cluster.Signals signals =
        flow ->
            responses.stream()
                .collect(
                    Collectors.toMap(
                        Response::signal, response -> response.under(flow, speed), Math::max));
    double none = Double.POSITIVE_INFINITY;
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            new Cluster(none, none, none, groups, signals),
            lags);
    simulation.tick(tunings.toArray(Command[]::new));
    RecoveryRecord record = simulation.recover();
    Map<String, Double> seconds = new LinkedHashMap<>();
    facts.groups().stream()
        .filter(group -> fit(group).isPresent())
        .forEach(
            group ->
                seconds.put(
                    group, Objects.requireNonNullElse(record.group(group).seconds(), none)));
    return seconds;
  }

  private Cluster.Consumers consumers(String group, Scenario scenario, Luck luck) {
    Fit fit = fits.get(group);
    if (fit == null) {
      return Cluster.Consumers.draining(Long.MAX_VALUE);
    }
    Integer count = scenario.consumers().get(group);
    List<Double> lanes =
        count == null || count == facts.consumers(group)
            ? fit.lanes()
            : fit.spread().reassigned(count);
    return fit.consumers(lanes, luck.speed(fit.bound().doubt()), luck == Luck.FAST);
  }

  /** The load that the recovery takes over, which its taper is a share of. */
  private double leadIn(Scenario scenario) {
    Phase.Recovery phase = reference().phase();
    boolean matters = scenario.taper() && (phase.taper() != null || !phase.ramp().isZero());
    return matters ? reference().record().fromRate() : 0;
  }

  /** One second with the consumers out of their groups, and then the recovery. */
  private Drill drill(Scenario scenario) {
    Drill drill = facts.drill();
    Phase.Recovery phase = reference().phase();
    Phase lead =
        new Phase.Backlog(
            "",
            new Rate(leadIn(scenario), Rate.Kind.MESSAGES),
            Duration.ZERO,
            phase.shares(),
            null,
            Duration.ofSeconds(1),
            null,
            null,
            new Phase.Consumers(Activity.STOPPED, Rate.MAX));
    Phase recovery =
        new Phase.Recovery(
            phase.name(),
            scenario.rate(),
            scenario.taper() ? phase.ramp() : Duration.ZERO,
            phase.shares(),
            NEVER,
            phase.budget(),
            scenario.taper() ? phase.taper() : null,
            scenario.steps() ? phase.steps() : List.of());
    return new Drill(
        drill.name(),
        drill.kafka(),
        drill.postgres(),
        drill.sandbox(),
        drill.metrics(),
        drill.workload(),
        drill.groups(),
        drill.breaker(),
        List.of(lead, recovery),
        throttles,
        List.of(),
        List.of(),
        null,
        null,
        drill.forecast(),
        null,
        0,
        null);
  }

  private static String busiest(List<Double> lanes) {
    return lanes.size() == 1
        ? ""
        : "; the busiest of its %d working consumers has %s of its messages"
            .formatted(lanes.size(), Human.percent(Collections.max(lanes)));
  }

  /** What every forecast rests on. */
  public List<String> assumptions() {
    List<String> lines = new ArrayList<>();
    for (String group : facts.groups()) {
      lines.add(
          fit(group)
              .map(
                  fit ->
                      "%s (%s) keeps the %s that it held for %s, give or take %s%s."
                          .formatted(
                              group,
                              facts.sinkAssumed(group),
                              Human.rate(fit.rate()),
                              Human.seconds(Math.rint(fit.rows().seconds())),
                              Human.percent(fit.bound().doubt()),
                              busiest(fit.lanes())))
              .orElse(
                  group
                      + " did not drain for 3s at full speed and free of faults, so it is left out"
                      + " of the figures."));
    }
    lines.add(
        "Steps, max_rate and throttle_drain guards apply as in the drill. No fault happens, and no"
            + " guard sheds load or aborts.");
    lines.add(
        "A larger backlog is read and written as fast as this one: from the same cache, into tables"
            + " and indexes no slower.");
    return lines;
  }
}

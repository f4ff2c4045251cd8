package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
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
public final class RecoveryModel {
  /** A recovery that takes longer is said never to end. */
  private static final Duration NEVER = Duration.ofDays(30);

  /** The three speeds that give a figure and its range. */
  enum Estimate {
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

  private final RunView view;
  private final Map<String, DrainFit> fits = new LinkedHashMap<>();
  private final List<Guard> throttles;
  private final List<SignalModel> responses;

  public RecoveryModel(RunView view, List<FaultCost> faults) {
    this.view = view;
    view.groups()
        .forEach(
            group -> DrainFitter.of(view, group, faults).ifPresent(fit -> fits.put(group, fit)));
    throttles =
        view.drill().guards().stream()
            .filter(guard -> guard.then() == Guard.Action.THROTTLE_DRAIN)
            .toList();
    responses = throttles.stream().flatMap(guard -> SignalModel.of(view, guard).stream()).toList();
  }

  /** Empty for a group whose rate the run does not show. */
  public Optional<DrainFit> fit(String group) {
    return Optional.ofNullable(fits.get(group)).filter(DrainFit::measured);
  }

  /** Why nothing can be forecast, if that is so. */
  public Optional<String> lack() {
    if (view.recoveries().isEmpty()) {
      return Optional.of("no recovery began");
    }
    return fits.values().stream().anyMatch(DrainFit::measured)
        ? Optional.empty()
        : Optional.of(
            "no group drained for 3s at full speed and free of faults; drill a larger backlog");
  }

  /** The recovery that the model takes its budget, taper and steps from. */
  private RecoveryResult reference() {
    return view.slowest().orElseGet(() -> view.recoveries().get(0));
  }

  public double budget() {
    return reference().budget();
  }

  boolean hasSteps() {
    return !reference().phase().steps().isEmpty();
  }

  /** The drill's own recovery. */
  public ForecastScenario drilled() {
    double backlog = view.groups().stream().mapToDouble(this::startLag).max().orElse(0);
    return new ForecastScenario(
        Math.max(1, backlog), reference().phase().rate(), true, true, Map.of());
  }

  private double startLag(String group) {
    return (double) Objects.requireNonNullElse(reference().allGroups().group(group).startLag(), 0L);
  }

  /** A group's lag, as a part of the lag of the one furthest behind. */
  public double part(String group) {
    return startLag(group) / drilled().backlog();
  }

  public Optional<Bottleneck> bound(String group) {
    return fit(group).map(DrainFit::bottleneck);
  }

  /** Each group's recovery time. */
  public Map<String, CapacityFigure> forecast(ForecastScenario scenario) {
    Map<String, Double> expected = seconds(scenario, Estimate.EXPECTED);
    Map<String, Double> fast = seconds(scenario, Estimate.FAST);
    Map<String, Double> slow = seconds(scenario, Estimate.SLOW);
    Map<String, CapacityFigure> times = new LinkedHashMap<>();
    for (String group : view.groups()) {
      CapacityFigure time =
          CapacityFigure.unknown(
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

  CapacityFigure time(ForecastScenario scenario, double expected, double fast, double slow) {
    CapacityFigure time =
        CapacityFigure.of(
            Dimension.SECONDS,
            expected,
            fast,
            slow,
            CapacityFigure.Basis.at(scenario.backlog() / drilled().backlog()),
            "");
    return Double.isFinite(expected) ? time : time.saying(CapacityFigure.NEVER);
  }

  /** Of the groups that were measured; infinite for one that never catches up. */
  Map<String, Double> seconds(ForecastScenario scenario, Estimate estimate) {
    Drill drill = drill(scenario);
    Map<String, SimulatedCluster.Consumers> groups = new HashMap<>();
    Map<String, Long> lags = new HashMap<>();
    List<EngineCommand> tunings = new ArrayList<>();
    Map<String, Double> shares = drill.workload().shares(reference().phase().shares());
    for (String group : view.groups()) {
      groups.put(group, consumers(group, scenario, estimate));
      lags.put(
          group,
          Math.max(
              0,
              Math.round(
                  scenario.backlog() * part(group)
                      - leadIn(scenario) * drill.shareOf(group, shares))));
      tunings.add(new EngineCommand.Tune(group, view.tuning(group).orElseThrow(), ""));
    }
    double speed = estimate.speed(Bottleneck.GUARD.doubt());
    SimulatedCluster.Signals signals =
        flow ->
            responses.stream()
                .collect(
                    Collectors.toMap(
                        SignalModel::signal, response -> response.under(flow, speed), Math::max));
    double none = Double.POSITIVE_INFINITY;
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            new SimulatedCluster(none, none, none, groups, signals),
            lags);
    simulation.tick(tunings.toArray(EngineCommand[]::new));
    RecoveryState record = simulation.recover();
    Map<String, Double> seconds = new LinkedHashMap<>();
    view.groups().stream()
        .filter(group -> fit(group).isPresent())
        .forEach(
            group ->
                seconds.put(
                    group, Objects.requireNonNullElse(record.group(group).seconds(), none)));
    return seconds;
  }

  private SimulatedCluster.Consumers consumers(
      String group, ForecastScenario scenario, Estimate estimate) {
    DrainFit fit = fits.get(group);
    if (fit == null) {
      return SimulatedCluster.Consumers.draining(Long.MAX_VALUE);
    }
    Integer count = scenario.consumers().get(group);
    List<Double> lanes =
        count == null || count == view.consumers(group)
            ? fit.lanes()
            : fit.distribution().reassigned(count);
    return fit.consumers(
        lanes, estimate.speed(fit.bottleneck().doubt()), estimate == Estimate.FAST);
  }

  /** The load that the recovery takes over, which its taper is a share of. */
  private double leadIn(ForecastScenario scenario) {
    Phase.Recovery phase = reference().phase();
    boolean matters = scenario.taper() && (phase.taper() != null || !phase.ramp().isZero());
    return matters ? reference().record().fromRate() : 0;
  }

  /** One second with the consumers out of their groups, and then the recovery. */
  private Drill drill(ForecastScenario scenario) {
    Drill drill = view.drill();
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
            new Phase.Consumers(ConsumerActivity.STOPPED, Rate.MAX));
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
            .formatted(lanes.size(), HumanFormat.percent(Collections.max(lanes)));
  }

  /** What every forecast rests on. */
  public List<String> assumptions() {
    List<String> lines = new ArrayList<>();
    for (String group : view.groups()) {
      lines.add(
          fit(group)
              .map(
                  fit ->
                      "%s (%s) keeps the %s that it held for %s, give or take %s%s."
                          .formatted(
                              group,
                              view.sinkAssumed(group),
                              HumanFormat.rate(fit.rate()),
                              HumanFormat.seconds(Math.rint(fit.rows().seconds())),
                              HumanFormat.percent(fit.bottleneck().doubt()),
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

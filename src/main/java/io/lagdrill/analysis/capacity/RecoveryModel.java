package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.ColdStart;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * A simulated cluster whose rates are fitted to a run. It forecasts a hypothetical recovery by
 * running the real engine against that cluster, so steps and guards act as they do in a drill.
 */
public final class RecoveryModel {
  /** A simulated recovery that takes longer counts as never catching up. */
  private static final Duration SIMULATION_TIMEOUT = Duration.ofDays(30);

  private final RunView view;
  private final Map<String, DrainFit> fits = new LinkedHashMap<>();
  private final List<Guard> drainGuards;
  private final List<SignalModel> signalModels;

  public RecoveryModel(RunView view, List<FaultCost> faults) {
    this.view = view;
    view.groups()
        .forEach(
            group -> DrainFitter.of(view, group, faults).ifPresent(fit -> fits.put(group, fit)));
    drainGuards =
        view.drill().guards().stream()
            .filter(guard -> guard.then() == Guard.Action.THROTTLE_DRAIN)
            .toList();
    signalModels =
        drainGuards.stream().flatMap(guard -> SignalModel.of(view, guard).stream()).toList();
  }

  public RunView view() {
    return view;
  }

  /** Returns a group's fitted drain, or empty if the run did not measure its rate. */
  public Optional<DrainFit> fit(String group) {
    return Optional.ofNullable(fits.get(group)).filter(DrainFit::measured);
  }

  /** Returns the reason why nothing can be forecast, or empty if the model is usable. */
  public Optional<Assumption.MissingData> missingData() {
    if (view.recoveries().isEmpty()) {
      return Optional.of(Assumption.MissingData.NO_RECOVERY);
    }
    return fits.values().stream().anyMatch(DrainFit::measured)
        ? Optional.empty()
        : Optional.of(Assumption.MissingData.NO_GROUP_MEASURED);
  }

  /** Returns the recovery that the model takes its budget, taper and steps from. */
  private RecoveryResult reference() {
    return view.slowest().orElseGet(() -> view.recoveries().get(0));
  }

  public double budgetSeconds() {
    return reference().budgetSeconds();
  }

  boolean hasSteps() {
    return !reference().phase().steps().isEmpty();
  }

  /** Returns the scenario that repeats the drill's own recovery. */
  public ForecastScenario drillScenario() {
    double backlog = view.groups().stream().mapToDouble(this::startLag).max().orElse(0);
    return new ForecastScenario(
        Math.max(1, backlog), reference().phase().rate(), true, true, Map.of());
  }

  private double startLag(String group) {
    return (double) Objects.requireNonNullElse(reference().allGroups().group(group).startLag(), 0L);
  }

  /** Returns a group's starting lag as a share of the largest starting lag of any group. */
  public double lagShare(String group) {
    return startLag(group) / drillScenario().backlog();
  }

  public Optional<Bottleneck> bottleneck(String group) {
    return fit(group).map(DrainFit::bottleneck);
  }

  /** Returns each group's recovery time in a scenario. */
  public Map<String, CapacityFigure> forecast(ForecastScenario scenario) {
    Map<SpeedEstimate, Map<String, Double>> results = new HashMap<>();
    Map<String, CapacityFigure> times = new LinkedHashMap<>();
    for (String group : view.groups()) {
      ToDoubleFunction<SpeedEstimate> seconds =
          estimate ->
              results
                  .computeIfAbsent(estimate, key -> simulate(scenario, key))
                  .getOrDefault(group, 0.0);
      times.put(
          group,
          fit(group).isPresent()
              ? recoveryTime(scenario, seconds)
              : CapacityFigure.notMeasured(
                  Dimension.SECONDS, Assumption.MissingData.GROUP_NOT_MEASURED));
    }
    return times;
  }

  /** Builds the figure for a scenario's recovery time from its seconds in each estimate. */
  CapacityFigure recoveryTime(ForecastScenario scenario, ToDoubleFunction<SpeedEstimate> seconds) {
    CapacityFigure.Basis basis =
        CapacityFigure.Basis.forScale(scenario.backlog() / drillScenario().backlog());
    CapacityFigure time =
        CapacityFigure.estimated(
            Dimension.SECONDS, seconds, expected -> basis, Assumption.Fixed.NONE);
    return time.neverIfInfinite(time.value());
  }

  /** Returns each measured group's recovery seconds, which are infinite if it never catches up. */
  Map<String, Double> simulate(ForecastScenario scenario, SpeedEstimate estimate) {
    Drill drill = drill(scenario);
    Map<String, SimulatedCluster.Consumers> groups = new HashMap<>();
    Map<String, Long> lags = new HashMap<>();
    List<EngineCommand> groupSettings = new ArrayList<>();
    Map<String, Double> shares = drill.workload().shares(reference().phase().shares());
    for (String group : view.groups()) {
      groups.put(group, consumers(group, scenario, estimate));
      lags.put(
          group,
          Math.max(
              0,
              Math.round(
                  scenario.backlog() * lagShare(group)
                      - initialLoad(scenario) * drill.shareOf(group, shares))));
      groupSettings.add(new EngineCommand.Tune(group, view.settings(group).orElseThrow(), ""));
    }
    double speedFactor = estimate.speedFactor(Bottleneck.GUARD);
    SimulatedCluster.Signals signals =
        flow ->
            signalModels.stream()
                .collect(
                    Collectors.toMap(
                        SignalModel::signal, model -> model.valueAt(flow, speedFactor), Math::max));
    double unlimited = Double.POSITIVE_INFINITY;
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            new SimulatedCluster(unlimited, unlimited, unlimited, groups, signals),
            lags);
    simulation.tick(groupSettings.toArray(EngineCommand[]::new));
    RecoveryState recovery = simulation.recover();
    Map<String, Double> seconds = new LinkedHashMap<>();
    view.groups().stream()
        .filter(group -> fit(group).isPresent())
        .forEach(
            group ->
                seconds.put(
                    group,
                    Objects.requireNonNullElse(
                        recovery.group(group).seconds(), Double.POSITIVE_INFINITY)));
    return seconds;
  }

  private SimulatedCluster.Consumers consumers(
      String group, ForecastScenario scenario, SpeedEstimate estimate) {
    DrainFit fit = fits.get(group);
    if (fit == null) {
      return SimulatedCluster.Consumers.draining(Long.MAX_VALUE);
    }
    Integer count = scenario.consumers().get(group);
    List<Double> shares =
        count == null || count == view.consumers(group)
            ? fit.consumerShares()
            : fit.distribution().sharesAfterRebalance(count);
    return fit.toConsumers(shares, estimate);
  }

  /** Returns the load at the start of the recovery, from which its taper and ramp begin. */
  private double initialLoad(ForecastScenario scenario) {
    Phase.Recovery phase = reference().phase();
    boolean tapers = scenario.taper() && (phase.taper() != null || !phase.ramp().isZero());
    return tapers ? reference().phaseState().fromRate() : 0;
  }

  /** Builds a drill that stops the consumers for one second and then runs the scenario. */
  private Drill drill(ForecastScenario scenario) {
    Drill drill = view.drill();
    Phase.Recovery phase = reference().phase();
    Phase outage =
        new Phase.Backlog(
            "",
            new Rate(initialLoad(scenario), Rate.Kind.MESSAGES),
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
            SIMULATION_TIMEOUT,
            phase.budget(),
            scenario.taper() ? phase.taper() : null,
            scenario.steps() ? phase.steps() : List.of(),
            ColdStart.OFF);
    return drill.with(List.of(outage, recovery), drainGuards);
  }
}

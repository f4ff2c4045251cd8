package io.lagdrill.analysis.capacity;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Plays a hypothetical recovery through the real engine, so that steps and guards act as they do in
 * a drill.
 *
 * @param reference the recovery that the taper, the steps and the mix of topics come from
 */
record RecoverySimulator(RunView view, RecoveryResult reference, List<SignalModel> signalModels) {
  /** A group whose lag is not falling after this long never catches up. */
  static final Duration HORIZON = Duration.ofDays(36_500);

  static RecoverySimulator of(RunView view, RecoveryResult reference) {
    return new RecoverySimulator(
        view,
        reference,
        drainGuards(view.drill()).stream()
            .flatMap(guard -> SignalModel.of(view, guard).stream())
            .toList());
  }

  private static List<Guard> drainGuards(Drill drill) {
    return drill.guards().stream()
        .filter(guard -> guard.then() == Guard.Action.THROTTLE_DRAIN)
        .toList();
  }

  /** Returns the messages a second that reach a group once any taper and ramp are over. */
  double inflow(ForecastScenario scenario, String group) {
    Workload workload = view.drill().workload();
    Map<String, Double> shares = workload.shares(shares(scenario));
    return workload.perSecond(scenario.rate(), shares) * view.drill().shareOf(group, shares);
  }

  private Map<String, Share> shares(ForecastScenario scenario) {
    return scenario.taper() ? reference.phase().shares() : Map.of();
  }

  /** Runs a recovery until every group has caught up, or for at most a time. */
  Map<String, SimulatedRecovery> run(
      ForecastScenario scenario,
      Map<String, Double> backlogs,
      Map<String, SimulatedCluster.Consumers> groups,
      Map<String, Double> caps,
      SpeedEstimate estimate,
      Duration limit) {
    Drill drill = drill(scenario, limit);
    Map<String, Double> shares = drill.workload().shares(shares(scenario));
    Map<String, Long> lags = new HashMap<>();
    backlogs.forEach((group, backlog) ->
        lags.put(
            group,
            Math.max(
                0, Math.round(backlog - initialLoad(scenario) * drill.shareOf(group, shares)))));
    SimulatedCluster.Signals signals =
        flow ->
            signalModels.stream()
                .collect(
                    Collectors.toMap(
                        SignalModel::signal, model -> model.valueAt(flow, estimate), Math::max));
    double unlimited = Double.POSITIVE_INFINITY;
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            new SimulatedCluster(unlimited, unlimited, unlimited, groups, signals),
            lags);
    simulation.tick(
        view.groups().stream()
            .map(group -> new EngineCommand.Tune(group, settings(group, caps, estimate), ""))
            .toArray(EngineCommand[]::new));
    RecoveryState recovery = simulation.recover();
    EngineState end = simulation.state();
    Map<String, SimulatedRecovery> results = new LinkedHashMap<>();
    backlogs.forEach((group, backlog) -> {
      GroupRecovery own = recovery.group(group);
      double seconds =
          requireNonNullElse(
              own.seconds(), end.current().clock() + secondsLeft(simulation.sample(), group));
      double inflow = inflow(scenario, group);
      results.put(
          group,
          new SimulatedRecovery(
              seconds,
              backlog + (inflow == 0 ? 0 : inflow * seconds),
              (double) own.peakLag(),
              !own.steps().isEmpty(),
              end.throttledSeconds() + own.rampingSeconds() > 0));
    });
    return results;
  }

  private GroupSettings settings(String group, Map<String, Double> caps, SpeedEstimate estimate) {
    GroupSettings own = view.settings(group).orElseThrow();
    double cap =
        caps.getOrDefault(group, Double.POSITIVE_INFINITY)
            * estimate.speedFactor(Spread.OF_A_SETTING.share());
    return new GroupSettings(own.consumers(), Math.min(own.maxRate(), cap), own.sink());
  }

  /** Returns the time that a lag needs if it goes on falling as in the last tick. */
  private static double secondsLeft(TickSample sample, String name) {
    TickSample.GroupSample group = sample.group(name);
    return requireNonNullElse(group.lag(), 0L)
        / Math.max(0, sample.perSecond(group.drained() - group.inflow()));
  }

  /** Returns the load at the start of the recovery, from which its taper and ramp begin. */
  private double initialLoad(ForecastScenario scenario) {
    Phase.Recovery phase = reference.phase();
    boolean tapers = scenario.taper() && (phase.taper() != null || !phase.ramp().isZero());
    return tapers ? reference.phaseState().fromRate() : 0;
  }

  /** Builds a drill that stops the consumers for one second and then runs the scenario. */
  private Drill drill(ForecastScenario scenario, Duration limit) {
    Phase.Recovery phase = reference.phase();
    Phase outage =
        new Phase.Backlog(
            "",
            new Rate(initialLoad(scenario), Rate.Kind.MESSAGES),
            Duration.ZERO,
            shares(scenario),
            null,
            Duration.ofSeconds(1),
            null,
            null,
            Phase.ConsumersByGroup.all(new Phase.Consumers(ConsumerActivity.STOPPED, Rate.MAX)));
    Phase recovery =
        new Phase.Recovery(
            phase.name(),
            scenario.rate(),
            scenario.taper() ? phase.ramp() : Duration.ZERO,
            shares(scenario),
            limit,
            phase.budget(),
            scenario.taper() ? phase.taper() : null,
            scenario.steps() ? phase.steps() : List.of(),
            ColdStart.OFF);
    return view.drill().with(List.of(outage, recovery), drainGuards(view.drill()));
  }
}

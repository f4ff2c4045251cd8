package io.lagdrill.engine.simulation;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.AssumedRates;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.protocol.TickSample;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * Estimates the time left in the current phase of a real run, by continuing the run on a simulated
 * cluster that has the rates measured so far.
 */
public record RemainingTime(Drill drill, EngineState state, TickSample sample) {
  private static final double NO_LIMIT = Double.POSITIVE_INFINITY;

  /** Drain rates from the first seconds of a recovery are too unsteady to use. */
  private static final double MIN_RECOVERY_SECONDS = 3;

  /**
   * Returns the seconds left. They are infinite for a recovery that will time out, and empty while
   * no usable rate has been measured.
   */
  public OptionalDouble seconds() {
    RecoveryState recovery = state.current().recovery();
    return recovery != null ? inRecovery(recovery) : inLoadPhase();
  }

  /** Returns a signal of the group whose lag ends a backlog, or 0 while it is unknown. */
  public static double watched(Phase.Backlog backlog, TickSample sample, Signal signal) {
    return sample
        .value(backlog.group() == null ? signal.key() : signal.key(backlog.group()))
        .orElse(0.0);
  }

  private OptionalDouble inLoadPhase() {
    PhaseSchedule schedule = PhaseSchedule.of(drill, state.current());
    if (schedule.phase() instanceof Phase.Backlog backlog
        && backlog.length() == null
        && watched(backlog, sample, Signal.LAG_GROWTH) <= 0) {
      return OptionalDouble.empty();
    }
    double load = measuredLoad(schedule);
    Map<String, Double> drainRates = new HashMap<>();
    for (String name : drill.groups().keySet()) {
      drainRates.put(
          name, Math.max(0, load * drill.shareOf(name, schedule.shares()) - growth(name)));
    }
    double loadLimit =
        followsRamp(schedule)
            ? Math.max(
                load,
                AssumedRates.typicalLoad(drill.workload(), schedule.finalRate(), schedule.shares()))
            : load;
    PhaseState end =
        FastForward.resume(drill, state, sample)
            .finishPhase(
                SimulatedCluster.ofRates(
                    loadLimit, drainRates, drill.workload().writtenPerCommitted()));
    return OptionalDouble.of(end.clock() - state.current().clock());
  }

  /**
   * Returns the load in messages a second. The growth of lag is averaged over several ticks, so it
   * is preferred to the last tick's acknowledgements, which come in bursts under transactions.
   */
  private double measuredLoad(PhaseSchedule schedule) {
    double load = 0;
    for (String name : drill.groups().keySet()) {
      double share = drill.shareOf(name, schedule.shares());
      if (share > 0) {
        load = Math.max(load, growth(name) / share);
      }
    }
    boolean draining =
        state.order().groups().values().stream()
            .anyMatch(group -> group.activity() == ConsumerActivity.RUNNING);
    return draining ? Math.max(load, sample.value(Signal.LOAD_RATE.key()).orElse(0.0)) : load;
  }

  /** Returns the growth of a group's lag in committed messages a second. */
  private double growth(String group) {
    return sample.value(Signal.LAG_GROWTH.key(group)).orElse(0.0)
        / drill.workload().writtenPerCommitted();
  }

  /** Returns whether the load is on a ramp that neither a guard nor the cluster holds back. */
  private boolean followsRamp(PhaseSchedule schedule) {
    PhaseState phase = state.current();
    return !schedule.atFinalRate(phase.clock())
        && sample.load().shortfall() == 0
        && state.order().load().highestRate() >= schedule.rate(phase.clock(), phase.fromRate());
  }

  private OptionalDouble inRecovery(RecoveryState recovery) {
    if (state.current().clock() < MIN_RECOVERY_SECONDS) {
      return OptionalDouble.empty();
    }
    Map<String, Double> drainRates = new HashMap<>();
    Map<String, Long> lags = new HashMap<>();
    for (String name : drill.groups().keySet()) {
      GroupRecovery progress = recovery.group(name);
      TickSample.GroupSample latest = sample.group(name);
      double peak = requireNonNullElse(progress.peak().rate(), sample.perSecond(latest.drained()));
      double rate = progress.caughtUp() || progress.startedCaughtUp() ? Long.MAX_VALUE : peak;
      if (latest.lag() == null || (rate <= 0 && latest.lag() > 0)) {
        return OptionalDouble.empty();
      }
      drainRates.put(name, rate);
      lags.put(name, latest.lag());
    }
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            SimulatedCluster.ofRates(NO_LIMIT, drainRates, 1),
            lags,
            state);
    boolean caughtUp = simulation.recover().allCaughtUp();
    return OptionalDouble.of(caughtUp ? simulation.state().elapsed() - state.elapsed() : NO_LIMIT);
  }
}

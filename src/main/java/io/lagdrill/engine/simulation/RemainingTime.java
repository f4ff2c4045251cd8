package io.lagdrill.engine.simulation;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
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
import java.util.Objects;
import java.util.OptionalDouble;

/** How long the current phase has left. A recovery is played on by the engine, steps and all. */
public record RemainingTime(Drill drill, EngineState state, TickSample sample) {
  private static final double NO_LIMIT = Double.POSITIVE_INFINITY;

  /** Infinite for a recovery that will time out first; empty while there is no rate to go by. */
  public OptionalDouble seconds() {
    PhaseState record = state.current();
    Phase phase = drill.phases().get(record.index());
    if (record.recovery() != null) {
      return recovering(record.recovery());
    }
    double left = PhaseSchedule.of(drill, record).length() - record.clock();
    if (phase instanceof Phase.Backlog backlog && backlog.until() != null) {
      double growth = watched(backlog, sample, Signal.LAG_GROWTH);
      if (growth > 0) {
        left =
            Math.min(
                left, (backlog.until().value() - watched(backlog, sample, Signal.LAG)) / growth);
      }
    }
    return Double.isFinite(left) ? OptionalDouble.of(Math.max(0, left)) : OptionalDouble.empty();
  }

  /** A signal of the group that a backlog goes by; 0 while it is unknown. */
  public static double watched(Phase.Backlog backlog, TickSample sample, Signal signal) {
    Reading reading =
        sample.readings().get(backlog.group() == null ? signal.key() : signal.key(backlog.group()));
    return reading == null ? 0 : reading.value();
  }

  private OptionalDouble recovering(RecoveryState recovery) {
    Map<String, SimulatedCluster.Consumers> groups = new HashMap<>();
    Map<String, Long> lags = new HashMap<>();
    for (String name : drill.groups().keySet()) {
      GroupRecovery groupRecovery = recovery.group(name);
      TickSample.GroupSample now = sample.group(name);

      double recent = sample.perSecond(now.drained());
      double peak = Objects.requireNonNullElse(groupRecovery.peak().rate(), recent);
      double rate = groupRecovery.caughtUp() ? Long.MAX_VALUE : peak;
      if (now.lag() == null || (rate <= 0 && now.lag() > 0)) {
        return OptionalDouble.empty();
      }
      groups.put(name, SimulatedCluster.Consumers.draining(rate));
      lags.put(name, now.lag());
    }
    if (state.current().clock() < 3) {
      return OptionalDouble.empty();
    }
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            new SimulatedCluster(
                NO_LIMIT, NO_LIMIT, NO_LIMIT, groups, SimulatedCluster.Signals.NONE),
            lags,
            state);
    boolean caughtUp = simulation.recover().allCaughtUp();
    return OptionalDouble.of(caughtUp ? simulation.state().elapsed() - state.elapsed() : NO_LIMIT);
  }
}

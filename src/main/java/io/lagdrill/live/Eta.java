package io.lagdrill.live;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.Landing;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.engine.Schedule;
import io.lagdrill.engine.State;
import io.lagdrill.model.Cluster;
import io.lagdrill.model.Simulation;
import io.lagdrill.protocol.Sample;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

/** How long the current phase has left. A recovery is played on by the engine, steps and all. */
record Eta(Drill drill, State state, Sample sample) {
  private static final double NO_LIMIT = Double.POSITIVE_INFINITY;

  /** Infinite for a recovery that will time out first; empty while there is no rate to go by. */
  OptionalDouble seconds() {
    PhaseRecord record = state.current();
    Phase phase = drill.phases().get(record.index());
    if (record.recovery() != null) {
      return recovering(record.recovery());
    }
    double left = Schedule.of(drill, record).length() - record.clock();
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
  static double watched(Phase.Backlog backlog, Sample sample, Signal signal) {
    Reading reading =
        sample.readings().get(backlog.group() == null ? signal.key() : signal.key(backlog.group()));
    return reading == null ? 0 : reading.value();
  }

  private OptionalDouble recovering(RecoveryRecord recovery) {
    Map<String, Cluster.Consumers> groups = new HashMap<>();
    Map<String, Long> lags = new HashMap<>();
    for (String name : drill.groups().keySet()) {
      Landing landing = recovery.group(name);
      Sample.Draining now = sample.group(name);

      double recent = sample.perSecond(now.drained());
      double peak = Objects.requireNonNullElse(landing.peak().rate(), recent);
      double rate = landing.caughtUp() ? Long.MAX_VALUE : peak;
      if (now.lag() == null || (rate <= 0 && now.lag() > 0)) {
        return OptionalDouble.empty();
      }
      groups.put(name, Cluster.Consumers.draining(rate));
      lags.put(name, now.lag());
    }
    if (state.current().clock() < 3) {
      return OptionalDouble.empty();
    }
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.NO_BUDGETS),
            new Cluster(NO_LIMIT, NO_LIMIT, NO_LIMIT, groups, Cluster.Signals.NONE),
            lags,
            state);
    boolean caughtUp = simulation.recover().allCaughtUp();
    return OptionalDouble.of(caughtUp ? simulation.state().elapsed() - state.elapsed() : NO_LIMIT);
  }
}

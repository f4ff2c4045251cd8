package io.lagdrill.engine.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.TickSample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a {@link Simulation} one phase at a time, in a few long ticks for each phase.
 *
 * <p>A tick lasts until the engine could next decide something: the load changes course, a time
 * limit passes, or a lag reaches its target. That moment is known only if nothing reacts to
 * signals, so the drill's guards are left out, its recoveries must have no steps, and the cluster
 * must come from {@link SimulatedCluster#ofRates}.
 */
public final class FastForward {
  /** A group may run out of lag partway through a ramp, so a ramp takes at least so many ticks. */
  private static final int TICKS_PER_RAMP = 10;

  private final Engine engine;
  private Simulation simulation;

  private FastForward(Engine engine, Simulation simulation) {
    this.engine = engine;
    this.simulation = simulation;
  }

  /** Starts a drill, with the given phases in place of its own and with existing lags. */
  public static FastForward start(Drill drill, List<Phase> phases, Map<String, Long> lags) {
    Engine engine = engineWithoutGuards(drill, phases);
    return new FastForward(engine, new Simulation(engine, idleCluster(drill), lags));
  }

  /** Continues a real run from its latest tick. An unknown lag counts as zero. */
  static FastForward resume(Drill drill, EngineState state, TickSample sample) {
    Engine engine = engineWithoutGuards(drill, drill.phases());
    EngineState unguarded =
        new EngineState(
            state.elapsed(),
            state.phases(),
            List.of(),
            state.overrides(),
            state.order(),
            List.of(),
            null,
            state.throttledSeconds(),
            state.search(),
            state.ending());
    return new FastForward(
        engine,
        new Simulation(
            engine,
            idleCluster(drill),
            lagsIn(sample),
            unguarded,
            sample.load().settledBeforeLag()));
  }

  /** Returns each group's lag now. */
  public Map<String, Long> lags() {
    return lagsIn(simulation.sample());
  }

  /** Runs the current phase to its end on a cluster, and returns how it went. */
  public PhaseState finishPhase(SimulatedCluster cluster) {
    return finishPhase(cluster, Double.POSITIVE_INFINITY);
  }

  /**
   * Runs the current phase to its end on a cluster, and returns how it went. If its clock reaches
   * {@code cutoff} first, the phase is skipped and the next one begins without any lag.
   */
  public PhaseState finishPhase(SimulatedCluster cluster, double cutoff) {
    int position = simulation.state().phases().size() - 1;
    PhaseSchedule schedule = PhaseSchedule.of(engine.drill(), simulation.state().current());
    restart(cluster, lags(), simulation.state());
    while (simulation.state().ending() == null
        && simulation.state().phases().size() - 1 == position) {
      if (ticksUntil(cutoff - simulation.state().current().clock()) > 0) {
        advance(schedule, cluster, cutoff);
      } else {
        restart(cluster, Map.of(), simulation.state());
        List<EngineCommand> skip = List.of(new EngineCommand.Skip());
        restart(
            cluster, Map.of(), engine.step(simulation.state(), simulation.sample(), skip).state());
      }
    }
    return simulation.state().phases().get(position);
  }

  private void restart(SimulatedCluster cluster, Map<String, Long> lags, EngineState state) {
    simulation = new Simulation(engine, cluster, lags, state, simulation.sample().load().sent());
  }

  private void advance(PhaseSchedule schedule, SimulatedCluster cluster, double cutoff) {
    PhaseState phase = simulation.state().current();
    double seconds =
        Math.min(
            ticksUntil(Math.min(cutoff, schedule.lengthSeconds()) - phase.clock()),
            Math.min(
                ticksUntil(schedule.timeoutSeconds() - phase.timeoutClock()),
                secondsOnSameSlope(schedule, phase.clock())));
    double peakLoad =
        Math.min(
            cluster.loadLimit(),
            Math.max(
                schedule.rate(phase.clock(), phase.fromRate()),
                schedule.rate(phase.clock() + seconds - 1, phase.fromRate())));
    seconds = Math.floor(Math.min(seconds, secondsToLagTarget(schedule, cluster, peakLoad)));
    if (seconds <= 1) {
      simulation.advance(1, 1, simulation.state().order().load());
    } else {
      // The order's rate and quota hold for one second only. The rate changes linearly, so the
      // middle of the tick gives its mean.
      double meanRate = schedule.rate(phase.clock() + (seconds - 1) / 2, phase.fromRate());
      simulation.advance(
          seconds, 1, new LoadOrder(meanRate, LoadOrder.NO_QUOTA, schedule.shares()));
    }
  }

  /** Returns the one-second ticks that the engine runs before it counts a time as passed. */
  private static double ticksUntil(double seconds) {
    return Math.ceil(seconds - PhaseSchedule.HALF_TICK);
  }

  private static double secondsOnSameSlope(PhaseSchedule schedule, double clock) {
    if (schedule.atFinalRate(clock)) {
      return Double.POSITIVE_INFINITY;
    }
    double taperLeft = ticksUntil(schedule.rampStart() - clock);
    return taperLeft > 0
        ? taperLeft
        : Math.min(
            ticksUntil(schedule.rampEnd() - clock),
            Math.ceil((schedule.rampEnd() - schedule.rampStart()) / TICKS_PER_RAMP));
  }

  /**
   * Returns the time until the first group reaches a backlog's target, or the last group of a
   * recovery has no lag left. It is infinite if lag cannot end the phase at this load.
   */
  private double secondsToLagTarget(PhaseSchedule schedule, SimulatedCluster cluster, double load) {
    PhaseState phase = simulation.state().current();
    RecoveryState recovery = phase.recovery();
    Map<String, Long> lags = lags();
    if (schedule.phase() instanceof Phase.Backlog backlog && backlog.until() != null) {
      long target = backlog.until().value();
      return schedule.watchedGroups().stream()
          .mapToDouble(name ->
              secondsToCover(
                  target - lags.getOrDefault(name, 0L), lagGrowth(schedule, cluster, load, name)))
          .min()
          .orElseThrow();
    }
    if (recovery != null && schedule.atFinalRate(phase.clock())) {
      return lags.keySet().stream()
          .filter(name -> !recovery.group(name).caughtUp())
          .mapToDouble(name ->
              secondsToCover(
                  lags.getOrDefault(name, 0L), -lagGrowth(schedule, cluster, load, name)))
          .max()
          .orElse(0);
    }
    return Double.POSITIVE_INFINITY;
  }

  private static double secondsToCover(long offsets, double perSecond) {
    return offsets <= 0 ? 0 : offsets / Math.max(0, perSecond);
  }

  private double lagGrowth(
      PhaseSchedule schedule, SimulatedCluster cluster, double load, String name) {
    GroupOrder order = simulation.state().order().group(name);
    double drain =
        order.activity() == ConsumerActivity.RUNNING
            ? Math.min(order.cap(), requireNonNull(cluster.groups().get(name), name).groupLimit())
            : 0;
    return (load * engine.drill().shareOf(name, schedule.shares()) - drain)
        * cluster.offsetsPerMessage();
  }

  private static Map<String, Long> lagsIn(TickSample sample) {
    Map<String, Long> lags = new HashMap<>();
    sample.groups().forEach((name, group) -> lags.put(name, requireNonNullElse(group.lag(), 0L)));
    return lags;
  }

  /** Returns a cluster that only holds the lags until the first phase is run. */
  private static SimulatedCluster idleCluster(Drill drill) {
    Map<String, Double> drainRates = new HashMap<>();
    drill.groups().keySet().forEach(name -> drainRates.put(name, 0.0));
    return SimulatedCluster.ofRates(0, drainRates, 1);
  }

  private static Engine engineWithoutGuards(Drill drill, List<Phase> phases) {
    return new Engine(drill.with(phases, List.of()), DiskProtection.NO_BUDGETS);
  }
}

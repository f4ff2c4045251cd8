package io.lagdrill.engine.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the engine against a {@link SimulatedCluster}, a second at a time. */
public final class Simulation {
  private static final int SLICES = 10;
  private static final double STRIDE = 0.04;

  private final Engine engine;
  private final SimulatedCluster cluster;
  private final Map<String, SimulatedGroup> queues = new LinkedHashMap<>();
  private final Map<String, Long> lastLags = new HashMap<>();
  private final List<TimelineEvent> events = new ArrayList<>();
  private double sent;
  private TickSample sample;
  private EngineState state;

  /**
   * A drill about to begin.
   *
   * @param lags what groups are behind by already
   */
  public Simulation(Engine engine, SimulatedCluster cluster, Map<String, Long> lags) {
    this(engine, cluster, lags, null);
  }

  /** A drill that carries on from a state, or that begins if there is none. */
  public Simulation(
      Engine engine, SimulatedCluster cluster, Map<String, Long> lags, @Nullable EngineState from) {
    this.engine = engine;
    this.cluster = cluster;
    for (String name : engine.drill().groups().keySet()) {
      queues.put(
          name,
          new SimulatedGroup(
              requireNonNull(cluster.groups().get(name), name), lags.getOrDefault(name, 0L)));
    }
    sample = observe(from == null ? 0 : from.elapsed(), 0, 0, 0);
    state = from == null ? note(engine.start(sample)) : from;
  }

  public Simulation(Drill drill, SimulatedCluster cluster) {
    this(new Engine(drill, DiskProtection.NO_BUDGETS), cluster, Map.of());
  }

  /** Runs to the drill's end. */
  public EngineState finish() {
    while (state.ending() == null) {
      tick();
    }
    return state;
  }

  /**
   * Runs to the end of the recovery that is under way. A tick lasts a small part of the time gone
   * by and of the time that any group has left, so a recovery of any length takes a few hundred.
   */
  public RecoveryState recover() {
    int position = state.phases().size() - 1;
    double begun = state.elapsed();
    while (state.ending() == null && state.phases().size() - 1 == position) {
      double near = state.elapsed() - begun;
      for (TickSample.GroupSample group : sample.groups().values()) {
        double falling = sample.perSecond(group.drained() - group.inflow());
        if (falling > 0) {
          near = Math.min(near, requireNonNullElse(group.lag(), 0L) / falling);
        }
      }
      run(Math.max(1, Math.floor(near * STRIDE)));
    }
    return requireNonNull(state.phases().get(position).recovery());
  }

  /** Runs one second, at the end of which the engine is given the commands. */
  public EngineState tick(EngineCommand... commands) {
    return run(1, commands);
  }

  private EngineState run(double seconds, EngineCommand... commands) {
    int slices = seconds > 1 ? 1 : SLICES;
    Order order = state.order();
    long sentBefore = Math.round(sent);
    double shortfall = 0;
    for (int slice = 1; slice <= slices; slice++) {
      shortfall += produce(order.load(), seconds / slices);
      drain(order, seconds / slices, state.elapsed() + seconds * slice / slices);
    }
    sample =
        observe(
            state.elapsed() + seconds,
            seconds,
            Math.round(sent) - sentBefore,
            Math.round(shortfall));
    state = note(engine.step(state, sample, List.of(commands)));
    return state;
  }

  public EngineState state() {
    return state;
  }

  /** What the engine was last told. */
  public TickSample sample() {
    return sample;
  }

  public List<TimelineEvent> events() {
    return List.copyOf(events);
  }

  private EngineState note(Engine.Decision decision) {
    events.addAll(decision.events());
    return decision.state();
  }

  /** Gives the shortfall. */
  private double produce(LoadOrder order, double seconds) {
    double due = Math.min(order.highestRate() * seconds, Math.max(0, order.quota() - sent));
    double messages = Math.min(due, cluster.loadLimit() * seconds);
    sent += messages;
    queues.forEach(
        (name, queue) -> queue.receive(messages * engine.drill().shareOf(name, order.shares())));
    return Double.isFinite(order.perSecond()) ? due - messages : 0;
  }

  private void drain(Order order, double seconds, double now) {
    Map<String, Double> demands = new HashMap<>();
    double all = 0;
    for (SimulatedGroup queue : queues.values()) {
      all += queue.rate();
    }
    for (Map.Entry<String, SimulatedGroup> entry : queues.entrySet()) {
      SimulatedGroup queue = entry.getValue();
      demands.put(
          entry.getKey(), queue.demand(order.group(entry.getKey()), seconds, all - queue.rate()));
    }
    limit(demands, this::writes, cluster.databaseLimit() * seconds);
    limit(demands, name -> true, cluster.drainLimit() * seconds);
    queues.forEach((name, queue) -> queue.drain(demands.getOrDefault(name, 0.0), seconds, now));
  }

  private static void limit(Map<String, Double> demands, Predicate<String> shares, double limit) {
    if (Double.isInfinite(limit)) {
      return;
    }
    double total =
        demands.entrySet().stream()
            .filter(demand -> shares.test(demand.getKey()))
            .mapToDouble(Map.Entry::getValue)
            .sum();
    if (total > limit) {
      demands.replaceAll((name, demand) -> shares.test(name) ? demand * limit / total : demand);
    }
  }

  private boolean writes(String group) {
    return engine.drill().group(group).writesToDatabase();
  }

  private TickSample observe(double elapsed, double seconds, long acknowledged, long shortfall) {
    Map<String, Double> values = new HashMap<>();
    Map<String, TickSample.GroupSample> groups = new LinkedHashMap<>();
    Map<String, Double> drain = new LinkedHashMap<>();
    double database = 0;
    long worst = 0;
    double span = Math.max(1, seconds);
    for (Map.Entry<String, SimulatedGroup> entry : queues.entrySet()) {
      String name = entry.getKey();
      long lag = entry.getValue().lag();
      TickSample.GroupSample group = entry.getValue().sample();
      double growth = (lag - requireNonNullElse(lastLags.put(name, lag), lag)) / span;
      double rate = group.drained() / span;
      groups.put(name, group);
      drain.put(name, rate);
      database += writes(name) ? rate : 0;
      values.put(Signal.LAG.key(name), (double) lag);
      values.put(Signal.LAG_GROWTH.key(name), growth);
      values.put(Signal.DRAIN_RATE.key(name), rate);
      if (lag >= worst) {
        worst = lag;
        values.put(Signal.LAG.key(), (double) lag);
        values.put(Signal.LAG_GROWTH.key(), growth);
      }
    }
    SimulatedCluster.Flow flow =
        new SimulatedCluster.Flow(elapsed, acknowledged / span, drain, database);
    values.put(Signal.LOAD_RATE.key(), flow.load());
    values.put(Signal.LOAD_SHORTFALL.key(), shortfall / span);
    values.put(Signal.DRAIN_RATE.key(), flow.drained());
    values.putAll(cluster.signals().under(flow));
    Map<String, Reading> readings = new HashMap<>();
    Set<String> blind = new HashSet<>();
    values.forEach(
        (key, value) -> {
          if (value.isNaN()) {
            blind.add(key);
          } else {
            readings.put(key, new Reading(value, elapsed - seconds, elapsed));
          }
        });
    TickSample.LoadSample load =
        new TickSample.LoadSample(acknowledged, shortfall, Math.round(sent), Math.round(sent));
    return new TickSample(elapsed, seconds, readings, blind, blind, load, groups, false);
  }
}

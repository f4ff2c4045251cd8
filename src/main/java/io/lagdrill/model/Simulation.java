package io.lagdrill.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.Command;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.State;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.LoadOrder;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Sample;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Runs the engine against a {@link Cluster}, a second at a time. */
public final class Simulation {
  private static final int SLICES = 10;

  private final Engine engine;
  private final Cluster cluster;
  private final Map<String, GroupQueue> queues = new LinkedHashMap<>();
  private final Map<String, Long> lastLags = new HashMap<>();
  private final List<Event> events = new ArrayList<>();
  private double sent;
  private Sample sample;
  private State state;

  /**
   * A drill about to begin.
   *
   * @param lags what groups are behind by already
   */
  public Simulation(Engine engine, Cluster cluster, Map<String, Long> lags) {
    this.engine = engine;
    this.cluster = cluster;
    for (String name : engine.drill().groups().keySet()) {
      queues.put(
          name,
          new GroupQueue(
              requireNonNull(cluster.groups().get(name), name), lags.getOrDefault(name, 0L)));
    }
    sample = observe(0, 0, 0, 0);
    state = note(engine.start(sample));
  }

  public Simulation(Drill drill, Cluster cluster) {
    this(new Engine(drill, DiskProtection.NO_BUDGETS), cluster, Map.of());
  }

  /** Runs to the drill's end. */
  public State finish() {
    while (state.ending() == null) {
      tick();
    }
    return state;
  }

  /** Runs one second, at the end of which the engine is given the commands. */
  public State tick(Command... commands) {
    Order order = state.order();
    long sentBefore = Math.round(sent);
    double shortfall = 0;
    for (int slice = 1; slice <= SLICES; slice++) {
      shortfall += produce(order.load(), 1.0 / SLICES);
      drain(order, 1.0 / SLICES, state.elapsed() + (double) slice / SLICES);
    }
    sample = observe(state.elapsed() + 1, 1, Math.round(sent) - sentBefore, Math.round(shortfall));
    state = note(engine.step(state, sample, List.of(commands)));
    return state;
  }

  public State state() {
    return state;
  }

  /** What the engine was last told. */
  public Sample sample() {
    return sample;
  }

  public List<Event> events() {
    return List.copyOf(events);
  }

  private State note(Engine.Decision decision) {
    events.addAll(decision.events());
    return decision.state();
  }

  /** Gives the shortfall. */
  private double produce(LoadOrder order, double seconds) {
    double due = Math.min(order.perSecond() * seconds, Math.max(0, order.quota() - sent));
    double messages = Math.min(due, cluster.loadLimit() * seconds);
    sent += messages;
    queues.forEach(
        (name, queue) -> queue.receive(messages * engine.drill().shareOf(name, order.shares())));
    return Double.isFinite(order.perSecond()) ? due - messages : 0;
  }

  private void drain(Order order, double seconds, double now) {
    Map<String, Double> demands = new HashMap<>();
    queues.forEach((name, queue) -> demands.put(name, queue.demand(order.group(name), seconds)));
    limit(demands, this::writes, cluster.databaseLimit() * seconds);
    limit(demands, name -> true, cluster.drainLimit() * seconds);
    queues.forEach((name, queue) -> queue.drain(demands.getOrDefault(name, 0.0), seconds, now));
  }

  private static void limit(Map<String, Double> demands, Predicate<String> shares, double limit) {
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

  private Sample observe(double elapsed, double seconds, long acknowledged, long shortfall) {
    Map<String, Double> values = new HashMap<>();
    Map<String, Sample.Draining> groups = new LinkedHashMap<>();
    Map<String, Double> drain = new LinkedHashMap<>();
    double database = 0;
    long worst = 0;
    for (Map.Entry<String, GroupQueue> entry : queues.entrySet()) {
      String name = entry.getKey();
      long lag = entry.getValue().lag();
      Sample.Draining group = entry.getValue().sample();
      double growth = lag - (double) requireNonNullElse(lastLags.put(name, lag), lag);
      groups.put(name, group);
      drain.put(name, (double) group.drained());
      database += writes(name) ? group.drained() : 0;
      values.put(Signal.LAG.key(name), (double) lag);
      values.put(Signal.LAG_GROWTH.key(name), growth);
      values.put(Signal.DRAIN_RATE.key(name), (double) group.drained());
      if (lag >= worst) {
        worst = lag;
        values.put(Signal.LAG.key(), (double) lag);
        values.put(Signal.LAG_GROWTH.key(), growth);
      }
    }
    Cluster.Flow flow = new Cluster.Flow(elapsed, (double) acknowledged, drain, database);
    values.put(Signal.LOAD_RATE.key(), flow.load());
    values.put(Signal.LOAD_SHORTFALL.key(), (double) shortfall);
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
    Sample.Sending load =
        new Sample.Sending(acknowledged, shortfall, Math.round(sent), Math.round(sent));
    return new Sample(elapsed, seconds, readings, blind, load, groups, false);
  }
}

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

/** Runs the engine against a {@link SimulatedCluster}, tick by tick. */
public final class Simulation {
  /** A tick of one second is split up, so that load and drain interleave within it. */
  private static final int SLICES_PER_TICK = 10;

  /** A tick of {@link #recover} lasts this share of the time gone by, or of the time left. */
  private static final double RECOVERY_TICK_SHARE = 0.04;

  private final Engine engine;
  private final SimulatedCluster cluster;
  private final Map<String, SimulatedGroup> simulatedGroups = new LinkedHashMap<>();
  private final Map<String, Long> lastLags = new HashMap<>();
  private final List<TimelineEvent> events = new ArrayList<>();

  /** The committed messages that this simulation has produced. */
  private double produced;

  /** The offsets written since the drill began, which is what a quota counts. */
  private double sent;

  private TickSample sample;
  private EngineState state;

  /**
   * Creates a simulation of a drill from its start.
   *
   * @param lags the lag that groups already have
   */
  public Simulation(Engine engine, SimulatedCluster cluster, Map<String, Long> lags) {
    this(engine, cluster, lags, null);
  }

  /** Creates a simulation that continues from a state, or starts the drill if that is null. */
  public Simulation(
      Engine engine, SimulatedCluster cluster, Map<String, Long> lags, @Nullable EngineState from) {
    this(engine, cluster, lags, from, 0);
  }

  /** Continues from a state whose quota counts {@code sent} earlier messages. */
  Simulation(
      Engine engine,
      SimulatedCluster cluster,
      Map<String, Long> lags,
      @Nullable EngineState from,
      long sent) {
    this.sent = (double) sent;
    this.engine = engine;
    this.cluster = cluster;
    for (String name : engine.drill().groups().keySet()) {
      simulatedGroups.put(
          name,
          new SimulatedGroup(
              requireNonNull(cluster.groups().get(name), name),
              lags.getOrDefault(name, 0L),
              cluster.offsetsPerMessage()));
    }
    sample = observe(from == null ? 0 : from.elapsed(), 0, 0, 0);
    state = from == null ? recordEvents(engine.start(sample)) : from;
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
   * Runs to the end of the current recovery. A tick lasts a small share of the time gone by and of
   * the time that any group has left, so guards and steps still act in time, and a recovery of any
   * length takes a few hundred ticks.
   */
  public RecoveryState recover() {
    int position = state.phases().size() - 1;
    double start = state.elapsed();
    while (state.ending() == null && state.phases().size() - 1 == position) {
      double horizon = state.elapsed() - start;
      for (TickSample.GroupSample group : sample.groups().values()) {
        double falling = sample.perSecond(group.drained() - group.inflow());
        if (falling > 0) {
          horizon = Math.min(horizon, requireNonNullElse(group.lag(), 0L) / falling);
        }
      }
      double seconds = Math.max(1, Math.floor(horizon * RECOVERY_TICK_SHARE));
      advance(seconds, seconds > 1 ? 1 : SLICES_PER_TICK, state.order().load());
    }
    return requireNonNull(state.phases().get(position).recovery());
  }

  /** Runs one second, at the end of which the engine is given the commands. */
  public EngineState tick(EngineCommand... commands) {
    return advance(1, SLICES_PER_TICK, state.order().load(), commands);
  }

  /** Runs one tick of any length, with the given load and the current order's drain. */
  EngineState advance(double seconds, int slices, LoadOrder load, EngineCommand... commands) {
    long producedBefore = Math.round(produced);
    double shortfall = 0;
    for (int slice = 1; slice <= slices; slice++) {
      shortfall += produce(load, seconds / slices);
      drain(state.order(), seconds / slices, state.elapsed() + seconds * slice / slices);
    }
    sample =
        observe(
            state.elapsed() + seconds,
            seconds,
            Math.round(produced) - producedBefore,
            Math.round(shortfall));
    state = recordEvents(engine.step(state, sample, List.of(commands)));
    return state;
  }

  public Engine engine() {
    return engine;
  }

  public EngineState state() {
    return state;
  }

  /** Returns the latest sample that the engine was given. */
  public TickSample sample() {
    return sample;
  }

  public List<TimelineEvent> events() {
    return List.copyOf(events);
  }

  private EngineState recordEvents(Engine.Decision decision) {
    events.addAll(decision.events());
    return decision.state();
  }

  /** Produces for one time slice, and returns the messages that were due but not accepted. */
  private double produce(LoadOrder order, double seconds) {
    double quotaLeft = Math.max(0, order.quota() - sent) / cluster.offsetsPerMessage();
    double due = Math.min(order.highestRate() * seconds, quotaLeft);
    double messages = Math.min(due, cluster.loadLimit() * seconds);
    produced += messages;
    sent += messages * cluster.offsetsPerMessage();
    simulatedGroups.forEach(
        (name, group) -> group.receive(messages * engine.drill().shareOf(name, order.shares())));
    return Double.isFinite(order.perSecond()) ? due - messages : 0;
  }

  private void drain(Order order, double seconds, double now) {
    Map<String, Double> demands = new HashMap<>();
    double totalRate = 0;
    for (SimulatedGroup group : simulatedGroups.values()) {
      totalRate += group.rate();
    }
    for (Map.Entry<String, SimulatedGroup> entry : simulatedGroups.entrySet()) {
      SimulatedGroup group = entry.getValue();
      demands.put(
          entry.getKey(),
          group.demand(order.group(entry.getKey()), seconds, totalRate - group.rate()));
    }
    limit(demands, this::writesToDatabase, cluster.databaseLimit() * seconds);
    limit(demands, name -> true, cluster.drainLimit() * seconds);
    simulatedGroups.forEach(
        (name, group) -> group.drain(demands.getOrDefault(name, 0.0), seconds, now));
  }

  /** Scales down the demands of the groups that share a limit, in proportion, to fit it. */
  private static void limit(
      Map<String, Double> demands, Predicate<String> sharesLimit, double limit) {
    if (Double.isInfinite(limit)) {
      return;
    }
    double total =
        demands.entrySet().stream()
            .filter(demand -> sharesLimit.test(demand.getKey()))
            .mapToDouble(Map.Entry::getValue)
            .sum();
    if (total > limit) {
      demands.replaceAll(
          (name, demand) -> sharesLimit.test(name) ? demand * limit / total : demand);
    }
  }

  private boolean writesToDatabase(String group) {
    return engine.drill().group(group).writesToDatabase();
  }

  private TickSample observe(double elapsed, double seconds, long acknowledged, long shortfall) {
    Map<String, Double> values = new HashMap<>();
    Map<String, TickSample.GroupSample> groups = new LinkedHashMap<>();
    Map<String, Double> drain = new LinkedHashMap<>();
    double database = 0;
    long maxLag = 0;
    double span = Math.max(1, seconds);
    for (Map.Entry<String, SimulatedGroup> entry : simulatedGroups.entrySet()) {
      String name = entry.getKey();
      long lag = entry.getValue().lag();
      TickSample.GroupSample group = entry.getValue().sample();
      double growth = (lag - requireNonNullElse(lastLags.put(name, lag), lag)) / span;
      double rate = group.drained() / span;
      groups.put(name, group);
      drain.put(name, rate);
      database += writesToDatabase(name) ? rate : 0;
      values.put(Signal.LAG.key(name), (double) lag);
      values.put(Signal.LAG_GROWTH.key(name), growth);
      values.put(Signal.DRAIN_RATE.key(name), rate);
      if (lag >= maxLag) {
        maxLag = lag;
        values.put(Signal.LAG.key(), (double) lag);
        values.put(Signal.LAG_GROWTH.key(), growth);
      }
    }
    SimulatedCluster.Flow flow =
        new SimulatedCluster.Flow(elapsed, acknowledged / span, drain, database);
    values.put(Signal.LOAD_RATE.key(), flow.load());
    values.put(Signal.LOAD_SHORTFALL.key(), shortfall / span);
    values.put(Signal.DRAIN_RATE.key(), flow.drained());
    values.putAll(cluster.signals().valuesFor(flow));
    Map<String, Reading> readings = new HashMap<>();
    Set<String> blind = new HashSet<>();
    values.forEach((key, value) -> {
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

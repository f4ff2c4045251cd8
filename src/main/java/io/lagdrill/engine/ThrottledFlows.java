package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * The load or the groups that a throttling guard steers, as they ran in one tick.
 *
 * @param flows by group, or the load alone under {@link #LOAD}
 * @param share how well their part of the signal is known before any reading
 * @param slowRate where they start if that part is unknown, in messages a second
 */
record ThrottledFlows(Map<String, Flow> flows, Share share, double slowRate) {
  /** The key of the load among a guard's caps. */
  static final String LOAD = "";

  private static final double SLOW_SHARE_OF_NORMAL = 0.25;
  private static final double SLOWEST_START = 50;
  private static final double FASTEST_START = 1000;
  private static final double FASTEST_START_BYTES = 4.0 * Bytes.MB;

  /** How well lagdrill knows what its own messages add to a signal. */
  enum Share {
    KNOWN,
    /** A `sql` sink may add more than its weight says. */
    AT_LEAST,
    UNKNOWN
  }

  /**
   * The load, or one group.
   *
   * @param rate messages a second
   * @param weight what each of them adds to the signal; 1 where that is unknown
   * @param ordered the cap that it ran under, 0 if it was halted
   * @param held whether that cap set its pace
   * @param upset whether a fault or its breaker disturbed it
   */
  record Flow(double rate, double weight, double ordered, boolean held, boolean upset) {}

  static ThrottledFlows of(Drill drill, Guard guard, EngineState before, TickSample sample) {
    Optional<Signal> signal =
        Signal.named(guard.when().signal()).filter(any -> guard.when().upper());
    Map<String, Flow> flows = new LinkedHashMap<>();
    Share share = Share.KNOWN;
    if (guard.then() == Guard.Action.THROTTLE_LOAD) {
      Map<String, Double> shares = before.order().load().shares();
      OptionalDouble weight =
          signal
              .map(known -> SignalContribution.ofLoad(drill, known, shares))
              .orElse(OptionalDouble.empty());
      share = weight.orElse(0) > 0 ? share : Share.UNKNOWN;
      flows.put(LOAD, flow(LOAD, share == Share.KNOWN ? weight.getAsDouble() : 1, before, sample));
    } else {
      List<String> groups =
          drill.groups().keySet().stream().filter(name -> slows(drill, guard, name)).toList();
      double line = guard.when().threshold().line() / Math.max(1, groups.size());
      for (String name : groups) {
        SinkSpec sink = before.steering().group(name).sink();
        OptionalDouble weight =
            signal
                .map(known -> SignalContribution.ofDrain(drill, known, name, sink, line))
                .orElse(OptionalDouble.empty());
        if (weight.isEmpty()) {
          share = Share.UNKNOWN;
        } else if (sink.mode().runsUserSql() && signal.orElseThrow().ofDatabase()) {
          share = Share.AT_LEAST;
        }
        flows.put(name, flow(name, weight.orElse(1), before, sample));
      }
    }
    return new ThrottledFlows(flows, share, slowRate(drill.workload()));
  }

  private static Flow flow(String key, double weight, EngineState before, TickSample sample) {
    boolean load = key.equals(LOAD);
    return new Flow(
        sample.perSecond(load ? sample.load().acknowledged() : sample.group(key).drained()),
        weight,
        ordered(key, before.order()),
        held(key, before.order(), sample),
        sample.faulted() || (!load && sample.group(key).tripped()));
  }

  private static double ordered(String key, Order order) {
    if (key.equals(LOAD)) {
      return order.load().highestRate();
    }
    GroupOrder group = order.groups().get(key);
    return group == null || group.activity() != ConsumerActivity.RUNNING ? 0 : group.cap();
  }

  /** Whether an order's cap set the pace of the load or of a group during a tick. */
  static boolean held(String key, Order order, TickSample sample) {
    double cap = ordered(key, order);
    if (key.equals(LOAD)) {
      return cap > 0 && sample.perSecond(sample.load().acknowledged()) >= 0.8 * cap;
    }
    // A consumer also waits a little at a cap that is far off, for its turn among the others.
    TickSample.GroupSample group = sample.group(key);
    return cap > 0 && group.paced() && sample.perSecond(group.drained()) >= 0.25 * cap;
  }

  private static double slowRate(Workload workload) {
    double ofNormal = Math.max(SLOWEST_START, SLOW_SHARE_OF_NORMAL * workload.normalPerSecond());
    return Math.min(
        Math.min(ofNormal, FASTEST_START),
        FASTEST_START_BYTES / workload.meanBytes(workload.shares()));
  }

  /** Whether a guard that acts on the drain acts on a group. */
  static boolean slows(Drill drill, Guard guard, String name) {
    String signal = guard.when().signal();
    Group group = drill.group(name);
    MetricsSpec.CustomSignal own = drill.metrics().signals().get(signal);
    boolean ofDatabase =
        Signal.named(signal).map(Signal::ofDatabase).orElse(own != null && own.sql() != null);
    // A guard on one group's pool, latency or rate is about that group; one on its lag is not.
    boolean ofAnother =
        Signal.groupOf(signal).filter(picked -> !picked.equals(name)).isPresent()
            && Signal.named(signal)
                .filter(named -> named.source() == Signal.Source.OFFSETS)
                .isEmpty();
    return !group.isExternal() && !ofAnother && (!ofDatabase || group.writesToDatabase());
  }

  /** Messages a second of each. */
  Map<String, Double> rates() {
    Map<String, Double> rates = new LinkedHashMap<>();
    flows.forEach((key, flow) -> rates.put(key, flow.rate()));
    return rates;
  }

  /** Their rates together, each times its weight. */
  double weighted() {
    return flows.values().stream().mapToDouble(flow -> flow.rate() * flow.weight()).sum();
  }

  /** Each one's cap in messages a second, under a ceiling on {@link #weighted}. */
  Map<String, Double> capsUnder(double ceiling) {
    Map<String, Double> used = new LinkedHashMap<>();
    flows.forEach((key, flow) -> used.put(key, flow.rate() * flow.weight()));
    Map<String, Double> caps =
        CapSplitter.of(ceiling, used, key -> requireNonNull(flows.get(key)).held());
    caps.replaceAll(
        (key, cap) ->
            Math.max(ThrottleController.LOWEST_CAP, cap / requireNonNull(flows.get(key)).weight()));
    return caps;
  }

  /** Whether one of these caps set the pace of one of them. */
  boolean heldBy(Map<String, Double> caps) {
    return flows.entrySet().stream()
        .anyMatch(
            flow ->
                flow.getValue().held()
                    && flow.getValue().ordered()
                        >= 0.99 * caps.getOrDefault(flow.getKey(), Double.POSITIVE_INFINITY));
  }

  boolean halted() {
    return flows.values().stream().anyMatch(flow -> flow.ordered() == 0);
  }

  boolean upset() {
    return flows.values().stream().anyMatch(Flow::upset);
  }
}

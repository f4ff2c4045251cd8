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
 * The flows that a throttling guard controls, as they ran in one tick. A flow is the load or the
 * drain of one group.
 *
 * @param flows the flows by group name, or the load alone under {@link #LOAD}
 * @param contribution how well their contribution to the signal is known without a reading
 * @param startRate the messages a second at which they start if that contribution is unknown
 */
record ThrottledFlows(Map<String, Flow> flows, Contribution contribution, double startRate) {
  /** This key stands for the load among a guard's caps. */
  static final String LOAD = "";

  private static final double START_FRACTION_OF_NORMAL = 0.25;
  private static final double MIN_START_RATE = 50;
  private static final double MAX_START_RATE = 1000;
  private static final double MAX_START_BYTES_PER_SECOND = 4.0 * Bytes.MB;

  /** How well lagdrill knows what its own messages add to a signal. */
  enum Contribution {
    KNOWN,
    /** A `sql` sink may add more than its weight says. */
    AT_LEAST,
    UNKNOWN
  }

  /**
   * The load, or the drain of one group.
   *
   * @param rate its messages a second
   * @param weight what one message a second adds to the signal, or 1 if that is unknown
   * @param cap the cap that it ran under, or 0 if it was halted
   * @param limitedByCap whether that cap determined its rate
   * @param disrupted whether a fault or its circuit breaker disturbed it
   */
  record Flow(double rate, double weight, double cap, boolean limitedByCap, boolean disrupted) {}

  static ThrottledFlows of(Drill drill, Guard guard, EngineState before, TickSample sample) {
    Optional<Signal> signal =
        Signal.named(guard.when().signal()).filter(any -> guard.when().firesAbove());
    Map<String, Flow> flows = new LinkedHashMap<>();
    Contribution contribution = Contribution.KNOWN;
    if (guard.then() == Guard.Action.THROTTLE_LOAD) {
      Map<String, Double> shares = before.order().load().shares();
      OptionalDouble weight =
          signal
              .map(known -> SignalContribution.ofLoad(drill, known, shares))
              .orElse(OptionalDouble.empty());
      contribution = weight.orElse(0) > 0 ? contribution : Contribution.UNKNOWN;
      flows.put(
          LOAD,
          flow(
              LOAD, contribution == Contribution.KNOWN ? weight.getAsDouble() : 1, before, sample));
    } else {
      List<String> groups =
          drill.groups().keySet().stream().filter(name -> appliesTo(drill, guard, name)).toList();
      double signalBudget = guard.when().threshold().limit() / Math.max(1, groups.size());
      for (String name : groups) {
        SinkSpec sink = before.overrides().group(name).sink();
        OptionalDouble weight =
            signal
                .map(known -> SignalContribution.ofDrain(drill, known, name, sink, signalBudget))
                .orElse(OptionalDouble.empty());
        if (weight.isEmpty()) {
          contribution = Contribution.UNKNOWN;
        } else if (sink.mode().runsUserSql() && signal.orElseThrow().isDatabaseSignal()) {
          contribution = Contribution.AT_LEAST;
        }
        flows.put(name, flow(name, weight.orElse(1), before, sample));
      }
    }
    return new ThrottledFlows(flows, contribution, startRate(drill.workload()));
  }

  private static Flow flow(String key, double weight, EngineState before, TickSample sample) {
    boolean load = key.equals(LOAD);
    return new Flow(
        sample.perSecond(load ? sample.load().acknowledged() : sample.group(key).drained()),
        weight,
        orderedCap(key, before.order()),
        isLimitedByCap(key, before.order(), sample),
        sample.faultActive() || (!load && sample.group(key).breakerTripped()));
  }

  private static double orderedCap(String key, Order order) {
    if (key.equals(LOAD)) {
      return order.load().highestRate();
    }
    GroupOrder group = order.groups().get(key);
    return group == null || group.activity() != ConsumerActivity.RUNNING ? 0 : group.cap();
  }

  /** Returns whether an order's cap determined the rate of the load or of a group during a tick. */
  static boolean isLimitedByCap(String key, Order order, TickSample sample) {
    double cap = orderedCap(key, order);
    if (key.equals(LOAD)) {
      return cap > 0 && sample.perSecond(sample.load().acknowledged()) >= 0.8 * cap;
    }
    // Waiting alone proves nothing: even far below the cap, a consumer briefly waits for its turn.
    TickSample.GroupSample group = sample.group(key);
    return cap > 0 && group.waitedForCap() && sample.perSecond(group.drained()) >= 0.25 * cap;
  }

  private static double startRate(Workload workload) {
    double ofNormal =
        Math.max(MIN_START_RATE, START_FRACTION_OF_NORMAL * workload.normalPerSecond());
    return Math.min(
        Math.min(ofNormal, MAX_START_RATE),
        MAX_START_BYTES_PER_SECOND / workload.meanBytes(workload.shares()));
  }

  /** Returns whether a guard that acts on the drain applies to a group. */
  static boolean appliesTo(Drill drill, Guard guard, String name) {
    String signal = guard.when().signal();
    Group group = drill.group(name);
    MetricsSpec.CustomSignal custom = drill.metrics().signals().get(signal);
    boolean ofDatabase =
        Signal.named(signal)
            .map(Signal::isDatabaseSignal)
            .orElse(
                (custom != null && custom.sql() != null)
                    || drill.canaryOf(signal).filter(canary -> canary.sql() != null).isPresent());
    // A guard on one group's pool, latency or rate slows only that group. A guard on its lag may
    // slow any group.
    boolean ofAnotherGroup =
        Signal.groupOf(signal).filter(picked -> !picked.equals(name)).isPresent()
            && Signal.named(signal)
                .filter(named -> named.source() == Signal.Source.OFFSETS)
                .isEmpty();
    return !group.isExternal() && !ofAnotherGroup && (!ofDatabase || group.writesToDatabase());
  }

  /** Returns the messages a second of each flow. */
  Map<String, Double> rates() {
    Map<String, Double> rates = new LinkedHashMap<>();
    flows.forEach((key, flow) -> rates.put(key, flow.rate()));
    return rates;
  }

  /** Returns the sum of the rates, each multiplied by its weight. */
  double weightedRate() {
    return flows.values().stream().mapToDouble(flow -> flow.rate() * flow.weight()).sum();
  }

  /** Divides a ceiling on {@link #weightedRate} into a cap in messages a second for each flow. */
  Map<String, Double> capsUnder(double ceiling) {
    Map<String, Double> used = new LinkedHashMap<>();
    flows.forEach((key, flow) -> used.put(key, flow.rate() * flow.weight()));
    Map<String, Double> caps =
        CapSplitter.of(ceiling, used, key -> requireNonNull(flows.get(key)).limitedByCap());
    caps.replaceAll((key, cap) ->
        Math.max(ThrottleController.MIN_CAP, cap / requireNonNull(flows.get(key)).weight()));
    return caps;
  }

  /** Returns whether any flow was limited by its cap in the given map, and not by a lower one. */
  boolean limitedBy(Map<String, Double> caps) {
    return flows.entrySet().stream()
        .anyMatch(flow ->
            flow.getValue().limitedByCap()
                && flow.getValue().cap()
                    >= 0.99 * caps.getOrDefault(flow.getKey(), Double.POSITIVE_INFINITY));
  }

  boolean halted() {
    return flows.values().stream().anyMatch(flow -> flow.cap() == 0);
  }

  boolean disrupted() {
    return flows.values().stream().anyMatch(Flow::disrupted);
  }
}

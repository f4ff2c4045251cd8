package io.lagdrill.engine;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The guard that is always on. It slows what writes to a disk as the budget runs out, so that the
 * budget is not passed between two readings, and halts it while the disk cannot be read.
 *
 * @param kafkaBudget bytes that the run may write to the brokers, infinite for no limit
 * @param postgresBudget the same for the database
 * @param sandboxBrokers whether the brokers' disk is this machine's, where free bytes count instead
 *     of the share in use
 */
public record DiskProtection(double kafkaBudget, double postgresBudget, boolean sandboxBrokers) {
  public static final DiskProtection NO_BUDGETS =
      new DiskProtection(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, false);

  public static final double FULL = 0.9;
  public static final double SANDBOX_RESERVE = 2.0 * Bytes.GB;
  private static final double BLIND_BUDGET = 5.0 * Bytes.GB;

  /** A budget counts as spent at this share of it, which leaves room for what is in flight. */
  private static final double SPENT = 0.98;

  /** Writes are paced so that the rest of a budget lasts at least this long. */
  private static final double SHORTEST_SECONDS_LEFT = 3;

  /**
   * The protection for a drill.
   *
   * @param brokerSpaceKnown whether the brokers' free space can be read
   */
  public static DiskProtection of(Drill drill, boolean brokerSpaceKnown) {
    return new DiskProtection(
        budget(drill.kafka().diskBudget(), drill.kafka().sandboxed() || brokerSpaceKnown),
        budget(drill.postgres().diskBudget(), drill.postgres().sandboxed()),
        drill.kafka().sandboxed());
  }

  /**
   * The same, given the signals and gauges that have a source. A volume that is only guessed to be
   * the brokers' gives {@code broker.disk_used}, but no free space.
   */
  public static DiskProtection of(Drill drill, Set<String> sourced) {
    return of(drill, sourced.contains(Gauge.BROKER_FREE.key()));
  }

  private static double budget(@Nullable Bytes declared, boolean spaceKnown) {
    return declared != null
        ? declared.value()
        : spaceKnown ? Double.POSITIVE_INFINITY : BLIND_BUDGET;
  }

  /** The readings that it cannot do without, if they have a source. */
  public Set<String> needs(Drill drill) {
    Set<String> needs = new LinkedHashSet<>(List.of(Gauge.SANDBOX_FREE.key()));
    if (!sandboxBrokers) {
      needs.add(Signal.BROKER_DISK_USED.key());
      if (Double.isInfinite(kafkaBudget)) {
        needs.add(Gauge.BROKER_FREE.key());
      }
    }
    // What the built-in sinks write can be estimated from their messages.
    if (Double.isFinite(postgresBudget)
        && drill.groups().values().stream().anyMatch(Group::runsUserSql)) {
      needs.add(Gauge.POSTGRES_WRITTEN.key());
    }
    return needs;
  }

  /** What it needs and cannot read, in words. */
  Optional<String> blindTo(Drill drill, TickSample sample) {
    return needs(drill).stream()
        .filter(sample.blind()::contains)
        .findFirst()
        .map(
            key ->
                key.equals(Gauge.POSTGRES_WRITTEN.key())
                    ? "the size of the run's tables"
                    : key.equals(Gauge.SANDBOX_FREE.key())
                        ? "the sandbox's free space"
                        : "the brokers' free space");
  }

  /**
   * Messages a second that each group, and {@link ThrottledFlows#LOAD}, may write; none for no
   * limit.
   */
  Map<String, Double> caps(Drill drill, TickSample sample) {
    Map<String, Double> writers = new LinkedHashMap<>();
    drill
        .groups()
        .forEach(
            (name, group) -> {
              if (group.writesToDatabase()) {
                writers.put(name, sample.perSecond(sample.group(name).drained()));
              }
            });
    Map<String, Double> caps = new HashMap<>();
    pace(sample, Gauge.KAFKA_WRITTEN, Gauge.KAFKA_SINCE_READ, Gauge.KAFKA_PER_MESSAGE, kafkaBudget)
        .ifPresent(cap -> caps.put(ThrottledFlows.LOAD, cap));
    pace(
            sample,
            Gauge.POSTGRES_WRITTEN,
            Gauge.POSTGRES_SINCE_READ,
            Gauge.POSTGRES_PER_MESSAGE,
            postgresBudget)
        .ifPresent(
            cap -> caps.putAll(CapSplitter.of(cap, writers, name -> sample.group(name).paced())));
    Set<String> blind = needs(drill);
    blind.retainAll(sample.blind());
    boolean sandbox = blind.contains(Gauge.SANDBOX_FREE.key());
    if (sandbox
        || blind.contains(Signal.BROKER_DISK_USED.key())
        || blind.contains(Gauge.BROKER_FREE.key())) {
      caps.put(ThrottledFlows.LOAD, 0.0);
    }
    for (String name : writers.keySet()) {
      if (sandbox
          || (blind.contains(Gauge.POSTGRES_WRITTEN.key()) && drill.group(name).runsUserSql())) {
        caps.put(name, 0.0);
      }
    }
    return caps;
  }

  private static Optional<Double> pace(
      TickSample sample, Gauge written, Gauge sinceRead, Gauge perMessage, double budget) {
    double room =
        Math.max(
            0,
            budget
                - sample.value(written.key()).orElse(0.0)
                - sample.value(sinceRead.key()).orElse(0.0));
    return sample
        .value(perMessage.key())
        .map(bytes -> room / SHORTEST_SECONDS_LEFT / bytes)
        .filter(Double::isFinite);
  }

  /**
   * Words for what held back the load, or a drain, in the seconds that count as its ramp.
   *
   * @param throttle the action that gives it a ramp
   * @param written bytes that it has put on its server's disk
   */
  public String slowing(Drill drill, Guard.Action throttle, double written) {
    if (!drill.hasGuard(throttle)) {
      return "slowed by disk protection";
    }
    double budget = throttle == Guard.Action.THROTTLE_LOAD ? kafkaBudget : postgresBudget;
    return written < budget / 2 ? "ramping up" : "ramping up or slowed by disk protection";
  }

  /** Why the drill must stop, if it must. */
  Optional<String> breach(TickSample sample) {
    return sample
        .value(Gauge.SANDBOX_FREE.key())
        .filter(free -> free < SANDBOX_RESERVE)
        .map(free -> "only " + HumanFormat.bytes(free) + " is free under the sandbox")
        .or(
            () ->
                sample
                    .value(Signal.BROKER_DISK_USED.key())
                    .filter(used -> !sandboxBrokers && used >= FULL)
                    .map(used -> "a broker's disk is " + HumanFormat.share(used) + " full"))
        .or(() -> spent(sample, Gauge.KAFKA_WRITTEN, kafkaBudget, "kafka"))
        .or(() -> spent(sample, Gauge.POSTGRES_WRITTEN, postgresBudget, "postgres"))
        .map(breach -> "disk protection: " + breach);
  }

  private static Optional<String> spent(
      TickSample sample, Gauge gauge, double budget, String section) {
    return sample
        .value(gauge.key())
        .filter(written -> written >= SPENT * budget)
        .map(
            written ->
                "the run has written %s, and %s.disk_budget is %s"
                    .formatted(HumanFormat.bytes(written), section, HumanFormat.bytes(budget)));
  }
}

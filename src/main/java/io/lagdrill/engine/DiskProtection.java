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
 * The built-in guard that keeps a run from filling a disk. It slows the writers as a disk budget
 * runs out, so that the budget is not exceeded between two readings, and halts them while the
 * disk's usage cannot be read.
 *
 * @param kafkaBudget the bytes that the run may write to the brokers, infinite for no limit
 * @param postgresBudget the bytes that it may write to the database, infinite for no limit
 * @param sandboxBrokers whether the brokers use this machine's disk, where the limit is on free
 *     bytes and not on the fraction in use
 */
public record DiskProtection(double kafkaBudget, double postgresBudget, boolean sandboxBrokers) {
  public static final DiskProtection NO_BUDGETS =
      new DiskProtection(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, false);

  public static final double MAX_DISK_USED = 0.9;
  public static final double SANDBOX_RESERVE = 2.0 * Bytes.GB;

  /** This budget applies when none is declared and the free space cannot be read. */
  private static final double DEFAULT_BUDGET = 5.0 * Bytes.GB;

  /** A budget counts as spent at this fraction, which leaves room for the writes in flight. */
  private static final double SPENT_FRACTION = 0.98;

  /** Writes are slowed so that the rest of a budget lasts at least this long. */
  private static final double MIN_SECONDS_LEFT = 3;

  /**
   * Creates the protection for a drill.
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
   * Creates the protection for a drill from the signals and gauges that have a source. A volume
   * that is only guessed to be the brokers' provides {@code broker.disk_used}, but no free space.
   */
  public static DiskProtection of(Drill drill, Set<String> sourced) {
    return of(drill, sourced.contains(Gauge.BROKER_FREE.key()));
  }

  private static double budget(@Nullable Bytes declared, boolean spaceKnown) {
    return declared != null
        ? declared.value()
        : spaceKnown ? Double.POSITIVE_INFINITY : DEFAULT_BUDGET;
  }

  /** Returns the keys of the readings that disk protection requires, if they have a source. */
  public Set<String> requiredReadings(Drill drill) {
    Set<String> needs = new LinkedHashSet<>(List.of(Gauge.SANDBOX_FREE.key()));
    if (!sandboxBrokers) {
      needs.add(Signal.BROKER_DISK_USED.key());
      if (Double.isInfinite(kafkaBudget)) {
        needs.add(Gauge.BROKER_FREE.key());
      }
    }
    // The writes of the built-in sinks can be estimated from their messages, but a user's SQL has
    // to be measured.
    if (Double.isFinite(postgresBudget)
        && (drill.hasSqlCanary()
            || drill.groups().values().stream().anyMatch(Group::runsUserSql))) {
      needs.add(Gauge.POSTGRES_WRITTEN.key());
    }
    return needs;
  }

  /** Describes a required reading that is stale, if there is one. */
  Optional<String> staleReading(Drill drill, TickSample sample) {
    return requiredReadings(drill).stream()
        .filter(sample.stale()::contains)
        .findFirst()
        .map(key ->
            key.equals(Gauge.POSTGRES_WRITTEN.key())
                ? "the size of the run's tables"
                : key.equals(Gauge.SANDBOX_FREE.key())
                    ? "the sandbox's free space"
                    : "the brokers' free space");
  }

  /**
   * Returns the rate cap of each group and of {@link ThrottledFlows#LOAD}. A flow without a limit
   * has no entry.
   */
  Map<String, Double> caps(Drill drill, TickSample sample) {
    Map<String, Double> writers = new LinkedHashMap<>();
    drill
        .groups()
        .forEach((name, group) -> {
          if (group.writesToDatabase()) {
            writers.put(name, sample.perSecond(sample.group(name).drained()));
          }
        });
    Map<String, Double> caps = new HashMap<>();
    rateCap(
            sample,
            Gauge.KAFKA_WRITTEN,
            Gauge.KAFKA_SINCE_READ,
            Gauge.KAFKA_PER_MESSAGE,
            kafkaBudget)
        .ifPresent(cap -> caps.put(ThrottledFlows.LOAD, cap));
    rateCap(
            sample,
            Gauge.POSTGRES_WRITTEN,
            Gauge.POSTGRES_SINCE_READ,
            Gauge.POSTGRES_PER_MESSAGE,
            postgresBudget)
        .ifPresent(cap ->
            caps.putAll(CapSplitter.of(cap, writers, name -> sample.group(name).waitedForCap())));
    Set<String> stale = requiredReadings(drill);
    stale.retainAll(sample.stale());
    boolean sandboxStale = stale.contains(Gauge.SANDBOX_FREE.key());
    if (sandboxStale
        || stale.contains(Signal.BROKER_DISK_USED.key())
        || stale.contains(Gauge.BROKER_FREE.key())) {
      caps.put(ThrottledFlows.LOAD, 0.0);
    }
    for (String name : writers.keySet()) {
      if (sandboxStale
          || (stale.contains(Gauge.POSTGRES_WRITTEN.key()) && drill.group(name).runsUserSql())) {
        caps.put(name, 0.0);
      }
    }
    return caps;
  }

  /** Returns {@code remaining budget / MIN_SECONDS_LEFT / bytes per message}, if that is finite. */
  private static Optional<Double> rateCap(
      TickSample sample, Gauge written, Gauge sinceRead, Gauge perMessage, double budget) {
    double remainingBytes =
        Math.max(
            0,
            budget
                - written(sample, written).orElse(0.0)
                - sample.value(sinceRead.key()).orElse(0.0));
    return sample
        .value(perMessage.key())
        .map(bytes -> remainingBytes / MIN_SECONDS_LEFT / bytes)
        .filter(Double::isFinite);
  }

  /**
   * Describes what limited the load or a drain during the seconds that count as its ramp.
   *
   * @param throttle the guard action that would give that flow a ramp
   * @param written the bytes that the run has written to that flow's server
   */
  public String describeSlowdown(Drill drill, Guard.Action throttle, double written) {
    if (!drill.hasGuard(throttle)) {
      return "slowed by disk protection";
    }
    double budget = throttle == Guard.Action.THROTTLE_LOAD ? kafkaBudget : postgresBudget;
    return written < budget / 2 ? "ramping up" : "ramping up or slowed by disk protection";
  }

  /** Returns the reason to abort the drill, if a disk limit has been reached. */
  Optional<String> breach(TickSample sample) {
    return sample
        .value(Gauge.SANDBOX_FREE.key())
        .filter(free -> free < SANDBOX_RESERVE)
        .map(free -> "only " + HumanFormat.bytes(free) + " is free under the sandbox")
        .or(() ->
            sample
                .value(Signal.BROKER_DISK_USED.key())
                .filter(used -> !sandboxBrokers && used >= MAX_DISK_USED)
                .map(used -> "a broker's disk is " + HumanFormat.share(used) + " full"))
        .or(() -> budgetBreach(sample, Gauge.KAFKA_WRITTEN, kafkaBudget, "kafka"))
        .or(() -> budgetBreach(sample, Gauge.POSTGRES_WRITTEN, postgresBudget, "postgres"))
        .map(breach -> "disk protection: " + breach);
  }

  private static Optional<String> budgetBreach(
      TickSample sample, Gauge gauge, double budget, String section) {
    return written(sample, gauge)
        .filter(written -> written >= SPENT_FRACTION * budget)
        .map(written ->
            "the run has written %s, and %s.disk_budget is %s"
                .formatted(HumanFormat.bytes(written), section, HumanFormat.bytes(budget)));
  }

  /** Returns what counts against a server's budget. */
  private static Optional<Double> written(TickSample sample, Gauge gauge) {
    double canaries =
        gauge == Gauge.KAFKA_WRITTEN ? sample.value(Gauge.KAFKA_CANARIES.key()).orElse(0.0) : 0;
    return sample.value(gauge.key()).map(bytes -> bytes + canaries);
  }
}

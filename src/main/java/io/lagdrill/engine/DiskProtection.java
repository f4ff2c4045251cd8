package io.lagdrill.engine;

import io.lagdrill.drill.Drill;
import io.lagdrill.protocol.Sample;
import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Bytes;
import io.lagdrill.unit.Human;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The guard that is always on.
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

  private static double budget(@Nullable Bytes declared, boolean spaceKnown) {
    return declared != null
        ? declared.value()
        : spaceKnown ? Double.POSITIVE_INFINITY : BLIND_BUDGET;
  }

  /** Why the drill must stop, if it must. */
  Optional<String> breach(Sample sample) {
    return value(sample, Gauge.SANDBOX_FREE.key())
        .filter(free -> free < SANDBOX_RESERVE)
        .map(free -> "only " + Human.bytes(free) + " is free under the sandbox")
        .or(
            () ->
                value(sample, Signal.BROKER_DISK_USED.key())
                    .filter(used -> !sandboxBrokers && used >= FULL)
                    .map(used -> "a broker's disk is " + Human.share(used) + " full"))
        .or(() -> spent(sample, Gauge.KAFKA_WRITTEN, kafkaBudget, "kafka"))
        .or(() -> spent(sample, Gauge.POSTGRES_WRITTEN, postgresBudget, "postgres"))
        .map(breach -> "disk protection: " + breach);
  }

  private static Optional<String> spent(Sample sample, Gauge gauge, double budget, String section) {
    return value(sample, gauge.key())
        .filter(written -> written >= budget)
        .map(
            written ->
                "the run has written %s, and %s.disk_budget is %s"
                    .formatted(Human.bytes(written), section, Human.bytes(budget)));
  }

  private static Optional<Double> value(Sample sample, String key) {
    return Optional.ofNullable(sample.readings().get(key)).map(Reading::value);
  }
}

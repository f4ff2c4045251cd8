package io.lagdrill.workflow.run;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.protocol.Order;
import java.time.Instant;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/** Seconds since the run began. Within a process it does not follow the time of day. */
final class DrillClock implements DoubleSupplier {
  private static final double LARGEST_JUMP = 5;

  /** The run loop looks ten times a second, except while it waits a little for a sample. */
  private static final double SHORTEST_STALL = 1.5;

  private final LongSupplier nanos;
  private final LongSupplier wallMillis;
  private final long firstNanos;
  private volatile double first;
  private double lastLook;
  private long lastWallMillis;
  private double stalled;

  /** It reads {@code first} now. */
  DrillClock(double first, LongSupplier nanos, LongSupplier wallMillis) {
    this.first = first;
    this.nanos = nanos;
    this.wallMillis = wallMillis;
    firstNanos = nanos.getAsLong();
    forget();
  }

  @Override
  public double getAsDouble() {
    return first + (nanos.getAsLong() - firstNanos) / 1e9;
  }

  /** Sets it forward if it reads less than a time, as after the time of day was set back. */
  void notBefore(double elapsed) {
    double behind = Math.max(0, elapsed - getAsDouble());
    double start = first;
    first = start + behind;
    forget();
  }

  Instant now() {
    return Instant.ofEpochMilli(wallMillis.getAsLong());
  }

  /** Takes whatever has passed since the last look to be in order. */
  void forget() {
    lastLook = getAsDouble();
    lastWallMillis = wallMillis.getAsLong();
  }

  /** Seconds for which the process has stood still since this was last asked. */
  double takeStall() {
    double seconds = stalled;
    stalled = 0;
    return seconds;
  }

  /** Why time since the last look cannot be trusted, if it cannot. */
  Optional<String> upset() {
    double passed = getAsDouble() - lastLook;
    double jump = (wallMillis.getAsLong() - lastWallMillis) / 1000.0 - passed;
    stalled += passed >= SHORTEST_STALL ? passed : 0;
    forget();
    if (Math.abs(jump) > LARGEST_JUMP) {
      return Optional.of(
          "the clock jumped %s by %s: this machine slept, or its time was set"
              .formatted(jump > 0 ? "forward" : "back", HumanFormat.seconds(Math.abs(jump))));
    }
    return passed > Seconds.of(Order.EXPIRY)
        ? Optional.of(
            "lagdrill stood still for "
                + HumanFormat.seconds(passed)
                + ", longer than an order lasts")
        : Optional.empty();
  }
}

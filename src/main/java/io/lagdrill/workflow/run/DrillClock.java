package io.lagdrill.workflow.run;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.protocol.Order;
import java.time.Instant;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/**
 * Counts the seconds since the run began, and notices when the process stalls or the time of day
 * jumps. Within one process it follows the monotonic clock.
 */
final class DrillClock implements DoubleSupplier {
  private static final double MAX_JUMP_SECONDS = 5;

  /** The tick loop checks ten times a second, except while it waits briefly for a sample. */
  private static final double MIN_STALL_SECONDS = 1.5;

  private final LongSupplier nanos;
  private final LongSupplier wallMillis;
  private final long firstNanos;
  private volatile double offsetSeconds;
  private double lastCheck;
  private long lastWallMillis;
  private double stalled;

  /** Creates a clock that reads {@code first} now. */
  DrillClock(double offsetSeconds, LongSupplier nanos, LongSupplier wallMillis) {
    this.offsetSeconds = offsetSeconds;
    this.nanos = nanos;
    this.wallMillis = wallMillis;
    firstNanos = nanos.getAsLong();
    resetJumpCheck();
  }

  @Override
  public double getAsDouble() {
    return offsetSeconds + (nanos.getAsLong() - firstNanos) / 1e9;
  }

  /** Sets the clock forward if it is behind a time, as it is after the time of day was set back. */
  void advanceTo(double elapsed) {
    double behind = Math.max(0, elapsed - getAsDouble());
    double start = offsetSeconds;
    offsetSeconds = start + behind;
    resetJumpCheck();
  }

  Instant now() {
    return Instant.ofEpochMilli(wallMillis.getAsLong());
  }

  /**
   * Accepts the time that has passed since the last check, so that it counts as no stall or jump.
   */
  void resetJumpCheck() {
    lastCheck = getAsDouble();
    lastWallMillis = wallMillis.getAsLong();
  }

  /** Returns the seconds for which the process has stalled since the last call. */
  double takeStallSeconds() {
    double seconds = stalled;
    stalled = 0;
    return seconds;
  }

  /** Returns why the time since the last check cannot be trusted, if it cannot. */
  Optional<String> checkForJump() {
    double passed = getAsDouble() - lastCheck;
    double jump = (wallMillis.getAsLong() - lastWallMillis) / 1000.0 - passed;
    stalled += passed >= MIN_STALL_SECONDS ? passed : 0;
    resetJumpCheck();
    if (Math.abs(jump) > MAX_JUMP_SECONDS) {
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

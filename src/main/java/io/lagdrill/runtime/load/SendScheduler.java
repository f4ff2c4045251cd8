package io.lagdrill.runtime.load;

/**
 * Schedules one producer's messages in an open loop: they fall due at the ordered rate whether or
 * not earlier ones were sent. Latency is measured from the due time, which avoids coordinated
 * omission.
 *
 * <p>This is a token bucket. It gains {@code rate * elapsed} messages and holds {@code max(1, rate
 * * MAX_DELAY_SECONDS)}. Messages that overflow it are never sent and count as shortfall, so a
 * stall is not followed by a long burst.
 */
final class SendScheduler {
  /** A message may be this late, which covers a garbage collection or a slow request. */
  private static final double MAX_DELAY_SECONDS = 0.5;

  private long lastNanos;
  private double perSecond;
  private boolean openLoop;
  private double pending;
  private long shortfall;

  /**
   * Creates a scheduler. A head start of 0 to 1 message keeps slow producers from sending at the
   * same moment.
   */
  SendScheduler(long nowNanos, double headStart) {
    lastNanos = nowNanos;
    pending = headStart;
  }

  /**
   * Returns how many messages are due now, and applies the given rate from now on.
   *
   * @param newOpenLoop false if the rate is only an upper limit, under which no message is late
   */
  long due(long nowNanos, double newPerSecond, boolean newOpenLoop) {
    if (Double.isFinite(perSecond)) {
      pending += perSecond * (nowNanos - lastNanos) / 1e9;
      long late = (long) (pending - Math.max(1, perSecond * MAX_DELAY_SECONDS));
      if (late > 0) {
        shortfall += openLoop ? late : 0;
        pending -= late;
      }
    }
    if (openLoop != newOpenLoop) {
      pending %= 1;
    }
    openLoop = newOpenLoop;
    if (newPerSecond < perSecond) {
      // Messages left over from the old rate must not become a burst on top of a lower one.
      pending = Math.min(pending, pending % 1 + Math.floor(newPerSecond * MAX_DELAY_SECONDS));
    }
    lastNanos = nowNanos;
    perSecond = newPerSecond;
    return Double.isFinite(perSecond) ? (long) pending : Long.MAX_VALUE;
  }

  /** Takes the oldest message that is due, and returns its due time in nanoseconds. */
  long take() {
    if (!Double.isFinite(perSecond)) {
      return lastNanos;
    }
    pending--;
    return openLoop ? lastNanos - (long) (pending / perSecond * 1e9) : lastNanos;
  }

  /** Drops the messages that are due without counting them as shortfall. */
  void dropPending() {
    pending %= 1;
  }

  /** Records that a message from {@link #take} could not be sent. */
  void recordMissed() {
    if (openLoop) {
      shortfall++;
    }
  }

  long nanosToNext() {
    return perSecond > 0 ? (long) ((1 - pending) / perSecond * 1e9) : Long.MAX_VALUE;
  }

  long shortfall() {
    return shortfall;
  }
}

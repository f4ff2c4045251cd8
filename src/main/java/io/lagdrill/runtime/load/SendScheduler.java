package io.lagdrill.runtime.load;

/**
 * One producer's open-loop schedule. Messages fall due at the rate whether or not earlier ones got
 * out; those too late to send are shortfall, so a stall is never made up in a burst.
 */
final class SendScheduler {
  /** Rides out a collection or a slow request. */
  private static final double LATEST_SECONDS = 0.5;

  private long lastNanos;
  private double perSecond;
  private boolean scheduled;
  private double owed;
  private long shortfall;

  /** The head start, from 0 to 1 message, keeps slow producers from sending in unison. */
  SendScheduler(long nowNanos, double headStart) {
    lastNanos = nowNanos;
    owed = headStart;
  }

  /**
   * How many messages are due now. The rate given applies from now on.
   *
   * @param newScheduled false if that rate is only a limit, under which no message is late
   */
  long due(long nowNanos, double newPerSecond, boolean newScheduled) {
    if (Double.isFinite(perSecond)) {
      owed += perSecond * (nowNanos - lastNanos) / 1e9;
      long late = (long) (owed - Math.max(1, perSecond * LATEST_SECONDS));
      if (late > 0) {
        shortfall += scheduled ? late : 0;
        owed -= late;
      }
    }
    if (scheduled != newScheduled) {
      owed %= 1;
    }
    scheduled = newScheduled;
    if (newPerSecond < perSecond) {
      // What is owed at the old rate is not to be sent on top of a lower one.
      owed = Math.min(owed, owed % 1 + Math.floor(newPerSecond * LATEST_SECONDS));
    }
    lastNanos = nowNanos;
    perSecond = newPerSecond;
    return Double.isFinite(perSecond) ? (long) owed : Long.MAX_VALUE;
  }

  /** Takes the oldest message that is due, and says when it was. */
  long take() {
    if (!Double.isFinite(perSecond)) {
      return lastNanos;
    }
    owed--;
    return scheduled ? lastNanos - (long) (owed / perSecond * 1e9) : lastNanos;
  }

  /** Drops what is due without blame, because the quota is used up. */
  void forgive() {
    owed %= 1;
  }

  /** A message that was taken did not get out. */
  void missed() {
    if (scheduled) {
      shortfall++;
    }
  }

  long nanosToNext() {
    return perSecond > 0 ? (long) ((1 - owed) / perSecond * 1e9) : Long.MAX_VALUE;
  }

  long shortfall() {
    return shortfall;
  }
}

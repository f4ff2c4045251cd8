package io.lagdrill.runtime.load;

/**
 * Keeps a mirror's accounts against the rate that was ordered. The source decides when messages
 * come, so the mirror may be some seconds ahead of that rate or behind it. What is missing beyond
 * that is shortfall. A source that surges is followed only up to twice the rate.
 */
final class MirrorPace {
  private static final double SLACK_SECONDS = 3;
  private static final double MAX_SURGE = 2;

  /** A slow source still comes in batches of some messages. */
  private static final double MIN_BURST = 100;

  private long lastNanos;
  private double owed;
  private double allowance = MIN_BURST;
  private double shortfall;

  MirrorPace(long nowNanos) {
    lastNanos = nowNanos;
  }

  /**
   * Accounts for the time since the last call.
   *
   * @param scheduled false if the rate is only an upper limit, under which nothing is missing
   */
  void advance(long nowNanos, double perSecond, boolean scheduled) {
    double due = perSecond * (nowNanos - lastNanos) / 1e9;
    lastNanos = nowNanos;
    double surge = scheduled ? MAX_SURGE : 1;
    allowance = Math.min(allowance + surge * due, Math.max(MIN_BURST, surge * perSecond));
    double slack = scheduled ? SLACK_SECONDS * perSecond : 0;
    owed += scheduled ? due : 0;
    shortfall += perSecond == 0 || !scheduled ? 0 : Math.max(0, owed - slack);
    owed = Math.clamp(owed, -slack, slack);
  }

  /** Returns whether one more message may be sent now. */
  boolean allows() {
    return allowance >= 1;
  }

  void recordSent() {
    allowance--;
    owed--;
  }

  long shortfall() {
    return (long) shortfall;
  }
}

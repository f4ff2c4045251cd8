package io.lagdrill.engine.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The desired state of the producers.
 *
 * @param perSecond the rate in messages a second, infinite for as fast as possible
 * @param quota the total count of sent messages at which the producers stop
 * @param shares each topic's share of the messages
 * @param limit an upper limit on an infinite rate, or null. It is not a schedule, so producers that
 *     do not reach it have no shortfall.
 */
public record LoadOrder(
    double perSecond, long quota, Map<String, Double> shares, @Nullable Double limit) {
  public static final long NO_QUOTA = Long.MAX_VALUE;

  public LoadOrder(double perSecond, long quota, Map<String, Double> shares) {
    this(perSecond, quota, shares, null);
  }

  /** Returns the most messages a second that may be sent. */
  public double highestRate() {
    return limit == null ? perSecond : Math.min(perSecond, limit);
  }

  /** Returns the order for a process that does a share of the load and has its own quota. */
  public LoadOrder part(double share, long ownQuota) {
    return share == 0
        ? new LoadOrder(0, ownQuota, shares)
        : new LoadOrder(perSecond * share, ownQuota, shares, limit == null ? null : limit * share);
  }

  public LoadOrder halted() {
    return new LoadOrder(0, quota, shares);
  }
}

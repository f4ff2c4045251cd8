package io.lagdrill.engine.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the producers are to do.
 *
 * @param perSecond infinite for as fast as they can
 * @param quota the count of messages sent in all at which they stop
 * @param shares the mix of topics
 * @param limit bounds a rate that is infinite. No message is due under it, so producers that do not
 *     reach it have no shortfall.
 */
public record LoadOrder(
    double perSecond, long quota, Map<String, Double> shares, @Nullable Double limit) {
  public static final long NO_QUOTA = Long.MAX_VALUE;

  public LoadOrder(double perSecond, long quota, Map<String, Double> shares) {
    this(perSecond, quota, shares, null);
  }

  /** The most messages a second that may be sent. */
  public double highestRate() {
    return limit == null ? perSecond : Math.min(perSecond, limit);
  }

  /** The order of a process that does a share of the load, with a quota of its own. */
  public LoadOrder part(double share, long ownQuota) {
    return share == 0
        ? new LoadOrder(0, ownQuota, shares)
        : new LoadOrder(perSecond * share, ownQuota, shares, limit == null ? null : limit * share);
  }

  public LoadOrder halted() {
    return new LoadOrder(0, quota, shares);
  }
}

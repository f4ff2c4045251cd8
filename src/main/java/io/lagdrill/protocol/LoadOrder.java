package io.lagdrill.protocol;

import java.util.Map;

/**
 * What the producers are to do.
 *
 * @param perSecond infinite for as fast as they can
 * @param quota the count of messages sent in all at which they stop
 * @param shares the mix of topics
 */
public record LoadOrder(double perSecond, long quota, Map<String, Double> shares) {
  public static final long NO_QUOTA = Long.MAX_VALUE;

  public LoadOrder halted() {
    return new LoadOrder(0, quota, shares);
  }
}

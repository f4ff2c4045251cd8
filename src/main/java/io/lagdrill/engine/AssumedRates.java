package io.lagdrill.engine;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Workload;
import java.util.Map;

/**
 * Declares every assumption that lagdrill makes about a cluster that it has not measured. The plan
 * and the default timeout of a backlog both rest on these. Rates are messages a second.
 */
public final class AssumedRates {
  private static final double MAX_LOAD_BYTES_PER_SECOND = 100.0 * Bytes.MB;
  private static final double MAX_LOAD_MESSAGES_PER_SECOND = 200_000;

  /** Stands in for normal traffic when {@code workload.rate} is itself {@code max}. */
  private static final double FALLBACK_NORMAL_RATE = 1000;

  /** A group without a limit drains this many times its traffic. */
  private static final double UNLIMITED_DRAIN_FACTOR = 3;

  /** Consumers that run during a backlog, with no limit below the inflow, read this share of it. */
  private static final double BACKLOG_DRAIN_SHARE = 0.5;

  private AssumedRates() {}

  /** Returns the rate itself or, for {@code max}, what a typical cluster accepts of a topic mix. */
  public static double typicalLoad(Workload workload, double rate, Map<String, Double> shares) {
    return Double.isFinite(rate)
        ? rate
        : Math.min(
            MAX_LOAD_MESSAGES_PER_SECOND, MAX_LOAD_BYTES_PER_SECOND / workload.meanBytes(shares));
  }

  /**
   * Returns the rate itself or, for {@code max}, what even a slow cluster accepts: normal traffic.
   */
  static double slowLoad(Workload workload, double rate) {
    if (Double.isFinite(rate)) {
      return rate;
    }
    double normal = workload.normalPerSecond();
    return Double.isFinite(normal) ? normal : FALLBACK_NORMAL_RATE;
  }

  /**
   * Returns what a group drains outside a backlog phase while it has a lag.
   *
   * @param limit the most that the drill lets the group drain, which may be infinite
   * @param traffic the larger of its normal inflow and its inflow in the phase
   */
  public static double drain(double limit, double traffic) {
    return Double.isFinite(limit) ? limit : UNLIMITED_DRAIN_FACTOR * Math.max(1, traffic);
  }

  /** Returns what a group drains if its consumers keep running during a backlog phase. */
  public static double drainInBacklog(double limit, double inflow) {
    return limit < inflow ? limit : BACKLOG_DRAIN_SHARE * inflow;
  }
}

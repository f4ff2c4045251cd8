package io.lagdrill.analysis.capacity;

/**
 * The rule by which both the report and a sweep size a topic. The partitions that a rate needs are
 * rounded up to a power of two and multiplied by 1.5 for headroom, and there are never fewer
 * partitions than consumers.
 *
 * @param required the target rate divided by the rate of one partition
 */
public record PartitionRule(double required, int consumers) {
  public static final double HEADROOM = 1.5;

  /** Returns the required partitions, rounded up to a power of two. */
  public int rounded() {
    return 1 << (int) Math.min(29, Math.max(0, Math.ceil(Math.log(required) / Math.log(2) - 1e-9)));
  }

  public int partitions() {
    return Math.max(consumers, (int) Math.ceil(rounded() * HEADROOM));
  }
}

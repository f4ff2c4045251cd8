package io.lagdrill.engine.protocol;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one group's consumers have done.
 *
 * @param latency from when a message was due to its commit in the sink
 * @param writeLatency of the sink's transactions
 * @param poolWait for a connection
 */
public record GroupTally(
    Map<Counter, Long> counts,
    LatencyHistogram latency,
    LatencyHistogram writeLatency,
    LatencyHistogram poolWait,
    Levels levels) {
  static final GroupTally NONE =
      new GroupTally(
          Map.of(),
          LatencyHistogram.NONE,
          LatencyHistogram.NONE,
          LatencyHistogram.NONE,
          Levels.NONE);

  /** What is counted. */
  public enum Counter {
    /** Messages that the sink took. */
    DRAINED,
    /** Bytes of their values. */
    BYTES,
    /** Statements sent to the database. */
    STATEMENTS,
    /** Messages that came again after they had been written. */
    REDELIVERED,
    /** Messages whose checksum did not match when they were read. */
    CORRUPT,
    /** Messages that the database refused for their content. */
    REJECTED,
    /** Records without lagdrill's header, which are passed over. */
    FOREIGN,
    /** Offsets that were deleted from Kafka before they were read. */
    VANISHED,
    FAILED_WRITES,
    BREAKER_OPENS,
    /** Times that a consumer was told that its partitions had changed. */
    ASSIGNMENTS,
    /** Polls that brought records. */
    POLLS,
    /** Time spent in `work`, over all consumers. */
    WORK_NANOS,
    /** Time spent writing or waiting for a connection, over all consumers. */
    WRITE_NANOS,
    /** Time spent held by the group's cap, over all consumers. */
    PACED_NANOS
  }

  /**
   * How things stand now.
   *
   * @param owners consumers that hold a partition
   * @param sinceCommit seconds since the sink last took a message
   * @param longestWrite seconds for which the oldest open write has been going
   * @param trouble why the latest write failed, until one succeeds
   */
  public record Levels(
      int owners,
      double poolUsed,
      boolean breakerOpen,
      double sinceCommit,
      double longestWrite,
      @Nullable String trouble) {
    static final Levels NONE = new Levels(0, 0, false, Double.POSITIVE_INFINITY, 0, null);

    Levels plus(Levels other) {
      return new Levels(
          owners + other.owners,
          Math.max(poolUsed, other.poolUsed),
          breakerOpen || other.breakerOpen,
          Math.min(sinceCommit, other.sinceCommit),
          Math.max(longestWrite, other.longestWrite),
          trouble != null ? trouble : other.trouble);
    }
  }

  public long count(Counter counter) {
    return counts.getOrDefault(counter, 0L);
  }

  GroupTally retired() {
    return new GroupTally(counts, latency, writeLatency, poolWait, Levels.NONE);
  }

  public GroupTally plus(GroupTally other) {
    Map<Counter, Long> summed = new EnumMap<>(Counter.class);
    for (Counter counter : Counter.values()) {
      summed.put(counter, count(counter) + other.count(counter));
    }
    return new GroupTally(
        summed,
        latency.plus(other.latency),
        writeLatency.plus(other.writeLatency),
        poolWait.plus(other.poolWait),
        levels.plus(other.levels));
  }
}

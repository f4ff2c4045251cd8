package io.lagdrill.engine.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cumulative counts and the current state of one group's consumers.
 *
 * @param latency the time from when a message was due until its commit in the sink
 * @param writeLatency the duration of the sink's transactions
 * @param poolWait the time spent waiting for a database connection
 */
// A resume reads the reports that the run's workers left on the control topic, so the keys are
// fixed.
public record GroupTally(
    Map<Counter, Long> counts,
    LatencyHistogram latency,
    LatencyHistogram writeLatency,
    LatencyHistogram poolWait,
    @JsonProperty("levels") Gauges gauges) {
  static final GroupTally NONE =
      new GroupTally(
          Map.of(),
          LatencyHistogram.NONE,
          LatencyHistogram.NONE,
          LatencyHistogram.NONE,
          Gauges.NONE);

  /** The cumulative counters of a group. */
  public enum Counter {
    /** Messages that the sink accepted. */
    DRAINED,
    /** Bytes in the values of the drained messages. */
    BYTES,
    /** Statements sent to the database. */
    STATEMENTS,
    /**
     * Messages that a consumer without checkpoints would have processed twice, because they were
     * written and their offsets were not committed.
     */
    REDELIVERED,
    /** Messages whose checksum did not match when they were read. */
    CORRUPT,
    /** Messages that the database rejected because of their content. */
    REJECTED,
    /** Records that were skipped because they lack lagdrill's header. */
    FOREIGN,
    /** Offsets that were deleted from Kafka before they were read. */
    VANISHED,
    FAILED_WRITES,
    /** The failed writes that Postgres ended to break a deadlock. */
    DEADLOCKS,
    BREAKER_OPENS,
    /** Changes of partition assignment, over all consumers. */
    ASSIGNMENTS,
    /** Polls that returned records. */
    POLLS,
    /** Time spent in `work`, over all consumers. */
    WORK_NANOS,
    /** Time spent writing or waiting for a connection, over all consumers. */
    WRITE_NANOS,
    /** Time spent waiting for the group's rate cap, over all consumers. */
    PACED_NANOS,
    /**
     * Time spent waiting to retry a write that failed or that the breaker refused, over all
     * consumers.
     */
    BACKOFF_NANOS,
    /** Time for which the brokers' quotas held back fetches, over all consumers. */
    THROTTLED_NANOS
  }

  /**
   * The gauges of a group, which describe the moment at which the tally was taken.
   *
   * @param owners how many consumers own a partition
   * @param poolUsed the fraction of the connection pool that is in use
   * @param sinceCommit the seconds since the sink last accepted a message
   * @param longestWrite the age in seconds of the oldest write in progress
   * @param lastError why the latest write failed, or null if it succeeded
   */
  public record Gauges(
      int owners,
      double poolUsed,
      boolean breakerOpen,
      double sinceCommit,
      double longestWrite,
      @JsonProperty("trouble") @Nullable String lastError) {
    static final Gauges NONE = new Gauges(0, 0, false, Double.POSITIVE_INFINITY, 0, null);

    Gauges plus(Gauges other) {
      return new Gauges(
          owners + other.owners,
          Math.max(poolUsed, other.poolUsed),
          breakerOpen || other.breakerOpen,
          Math.min(sinceCommit, other.sinceCommit),
          Math.max(longestWrite, other.longestWrite),
          lastError != null ? lastError : other.lastError);
    }
  }

  public long count(Counter counter) {
    return counts.getOrDefault(counter, 0L);
  }

  GroupTally withoutGauges() {
    return new GroupTally(counts, latency, writeLatency, poolWait, Gauges.NONE);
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
        gauges.plus(other.gauges));
  }
}

package io.lagdrill.plan;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a drill needs, and what stands in its way. Sizes are bytes and rates are a second.
 *
 * @param likelySeconds its length if the groups drain at their limits, or else briskly
 * @param budgetSeconds its length if every recovery takes its whole budget
 * @param postgres absent when nothing is written there
 * @param refusals why it must not start; empty if it may
 */
public record Plan(
    String drill,
    double likelySeconds,
    double budgetSeconds,
    List<PlannedPhase> phases,
    Kafka kafka,
    @Nullable Postgres postgres,
    Client client,
    List<String> refusals,
    List<String> warnings) {

  /**
   * One phase.
   *
   * @param rate messages, once taper and ramp are over
   * @param assumed whether the rate is {@code max}, and so a guess
   * @param peakLag of the group furthest behind
   */
  public record PlannedPhase(
      String name,
      String kind,
      double rate,
      boolean assumed,
      double seconds,
      long messages,
      long peakLag) {}

  /**
   * The run's topics.
   *
   * @param logicalBytes of the values, before compression and replication
   * @param diskBytes on all brokers together
   * @param roomBytes what the run may write in all, if anything limits it
   * @param networkIn into all brokers at the peak, replication included
   * @param networkOut from all brokers while every group keeps pace with that peak
   */
  public record Kafka(
      int brokers,
      int partitions,
      long messages,
      long logicalBytes,
      long diskBytes,
      long diskBytesPerBroker,
      @Nullable Long roomBytes,
      long networkIn,
      long networkOut) {}

  /**
   * The run's tables.
   *
   * @param diskBytes tables and indexes, without the write-ahead log
   * @param roomBytes what the run may write, if anything limits it
   * @param freeConnections those that the server has left for this user, if it is known
   */
  public record Postgres(
      long rows,
      long diskBytes,
      @Nullable Long roomBytes,
      int connections,
      @Nullable Integer freeConnections) {}

  /**
   * lagdrill's own processes together.
   *
   * @param bufferBytes the most that the drill's own client settings and messages can hold
   */
  public record Client(int producers, int consumers, long bufferBytes, long heapBytes) {}

  /** How long to allow for: every phase, and each recovery's whole budget. */
  public Duration expectedDuration() {
    return Duration.ofSeconds((long) Math.ceil(budgetSeconds));
  }
}

package io.lagdrill.plan;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The resources and time that a drill needs, and the problems found before it starts. Sizes are
 * bytes, and rates are per second. The component names are the keys of {@code plan --json}, so they
 * are a public format.
 *
 * @param likelySeconds the drill's length if each group drains at its limit, or at an assumed rate
 *     if it has none
 * @param budgetSeconds the drill's length if every recovery takes its whole budget
 * @param postgres null if no group writes to the database
 * @param canaries what each canary sends, and where to
 * @param mirrors what each mirrored topic copies, and what reading its source costs
 * @param refusals the reasons why the drill must not start; empty if it may
 */
public record Plan(
    String drill,
    double likelySeconds,
    double budgetSeconds,
    List<PlannedPhase> phases,
    Kafka kafka,
    @Nullable Postgres postgres,
    Client client,
    List<String> canaries,
    List<String> mirrors,
    List<String> refusals,
    List<String> warnings) {

  /**
   * The estimate for one phase.
   *
   * @param rate messages a second after the taper and the ramp
   * @param assumed whether the phase runs at {@code max}, so that its rate is an assumption
   * @param peakLag the lag of the group that is furthest behind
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
   * What the run needs of Kafka.
   *
   * @param logicalBytes the size of all values, before compression and replication
   * @param diskBytes the disk space on all brokers together
   * @param roomBytes the most that the run may write, or null if nothing limits it
   * @param networkIn the traffic into all brokers at the peak load, including replication
   * @param networkOut the traffic out of all brokers while every group keeps up with that load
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
   * What the run needs of Postgres.
   *
   * @param diskBytes the size of tables and indexes, without the write-ahead log
   * @param roomBytes the most that the run may write, or null if nothing limits it
   * @param freeConnections the connections that this user can still open, or null if unknown
   */
  public record Postgres(
      long rows,
      long diskBytes,
      @Nullable Long roomBytes,
      int connections,
      @Nullable Integer freeConnections) {}

  /**
   * What lagdrill's own processes need together.
   *
   * @param bufferBytes the most memory that the drill's client settings and messages can take
   */
  public record Client(int producers, int consumers, long bufferBytes, long heapBytes) {}

  /** Returns the time to allow for the drill, with each recovery taking its whole budget. */
  public Duration expectedDuration() {
    return Duration.ofSeconds((long) Math.ceil(budgetSeconds));
  }
}

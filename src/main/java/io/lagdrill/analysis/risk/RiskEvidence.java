package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.SpeedCurve;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.UnexplainedStall;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.journal.LockWait;
import io.lagdrill.plan.RigWeakness;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The figures that show one case of a {@link Risk}, with the settings that would remove it. Rates
 * are in messages a second, and shares run from 0 to 1.
 */
public sealed interface RiskEvidence {
  /**
   * A group's writes limit its drain rate.
   *
   * @param budgetShare the share of its budget that the group took if that was too much, or empty
   *     if the risk is that its rate barely exceeds normal traffic
   */
  record DatabaseBound(
      String group,
      double writeShare,
      double rate,
      OptionalDouble budgetShare,
      double normalRate,
      SinkMode.Batching batching,
      int batch)
      implements RiskEvidence {}

  /** A canary broke its limit during a recovery, or became much slower than its baseline. */
  record CanaryHarmed(CanaryResult canary) implements RiskEvidence {}

  /** A group's consumers spent a share of their time waiting for locks, or ran into deadlocks. */
  record LockContention(String group, double share, long deadlocks, Optional<LockWait> lock)
      implements RiskEvidence {}

  /** A group's messages took longer as it stored more of them. */
  record SlowsWithSize(String group, SpeedCurve curve) implements RiskEvidence {}

  /** The database rejected some of a group's messages, most often with one failure. */
  record Rejections(String group, long messages, double share, @Nullable String failure)
      implements RiskEvidence {}

  /** Many of a group's statements changed no row. */
  record NoOpWrites(String group, long statements, double share) implements RiskEvidence {}

  /**
   * The brokers' quotas held back a group, or the producers if the group is null, for a share of
   * some seconds.
   */
  record BrokerQuota(@Nullable String group, double share, double seconds)
      implements RiskEvidence {}

  /** A group stood still for no reason that the run shows. */
  record Stalled(String group, UnexplainedStall stall) implements RiskEvidence {}

  /** A group's consumers waited long for a connection in some seconds. */
  record PoolExhausted(
      String group, int seconds, int pool, double maxWaitSeconds, long suggestedPool)
      implements RiskEvidence {}

  /** A group rebalanced repeatedly without the drill causing it. */
  record RebalanceStorm(
      String group, long rebalances, double runSeconds, long suggestedSessionMillis)
      implements RiskEvidence {}

  /** Processing one poll's records takes most of {@code max.poll.interval.ms}. */
  record SlowPoll(
      String group,
      double pollSeconds,
      double records,
      double intervalSeconds,
      long suggestedRecords,
      long suggestedIntervalMillis)
      implements RiskEvidence {}

  /** A fetch holds so few messages that consumers sit idle. */
  record FetchStarved(
      String group,
      double fetchBytes,
      double messageBytes,
      double idleShare,
      long suggestedPartitionBytes,
      long suggestedFetchBytes)
      implements RiskEvidence {}

  /** A group has more consumers than partitions. */
  record IdleConsumers(String group, int consumers, int partitions) implements RiskEvidence {}

  /**
   * One consumer holds more than its share of a group's partitions.
   *
   * @param suggestedConsumers a number of consumers that divides the partitions, or empty if the
   *     assignor is to blame
   */
  record UnevenAssignment(
      String group, int maxHeld, int partitions, double evenHeld, OptionalInt suggestedConsumers)
      implements RiskEvidence {}

  /** One partition received far more than its share of a topic's messages. */
  record HotPartition(String topic, int partition, double share, int partitions)
      implements RiskEvidence {}

  /** One broker led far more than its share of the messages. */
  record LeaderSkew(int broker, double share, int brokers) implements RiskEvidence {}

  /** A broker's disk was saturated. The usual await is that of the seconds in which it was not. */
  record DiskBound(
      double seconds, double awaitSeconds, OptionalDouble usualAwaitSeconds, boolean compressed)
      implements RiskEvidence {}

  /** Partitions were under-replicated without a fault to explain it. */
  record ReplicasBehind(long partitions, double seconds, boolean sendsFailed)
      implements RiskEvidence {}

  /** A broker's host used swap. The growth is empty if it was negligible. */
  record Swapping(double bytes, OptionalDouble growthBytes) implements RiskEvidence {}

  /** A broker's limit of open files is low. */
  record FewOpenFiles(long limit) implements RiskEvidence {}

  /** A broker holds too many replicas. */
  record ManyReplicas(int replicas) implements RiskEvidence {}

  /** Producers filled only a small part of {@code batch.size}. */
  record SmallBatches(
      double rate, double batchBytes, double maxBatchBytes, long suggestedLingerMillis)
      implements RiskEvidence {}

  /** Retention deleted messages before a group read them. */
  record DeletedUnread(String group, String topic, long messages, long suggestedRetentionMillis)
      implements RiskEvidence {}

  /** A topic's retention is short for the age of a group's backlog. */
  record ShortRetention(
      String group,
      String topic,
      double backlogSeconds,
      double retentionSeconds,
      long suggestedRetentionMillis)
      implements RiskEvidence {}

  /** The clients spent much of a phase in garbage collection. */
  record GcPressure(String phase, double share, OptionalLong suggestedHeapGb)
      implements RiskEvidence {}

  /** lagdrill's own CPU limited the drain of a group, or the load if the group is null. */
  record ClientBound(@Nullable String group, double cpuShare) implements RiskEvidence {}

  /** A broker read little of the backlog from disk. The suggestion needs its memory size. */
  record FewDiskReads(double servedBytes, double readBytes, OptionalDouble suggestedBacklog)
      implements RiskEvidence {}

  /** A broker's part of the backlog fits in its page cache. */
  record BacklogFitsInMemory(double heldBytes, long memoryBytes, OptionalDouble suggestedBacklog)
      implements RiskEvidence {}

  /** The servers differ from production so much that the figures do not carry over. */
  record WeakEnvironment(RigWeakness.Facts facts) implements RiskEvidence {}
}

package io.lagdrill.analysis.capacity;

import org.jspecify.annotations.Nullable;

/**
 * What a {@link CapacityFigure} rests on, or why it could not be measured. Rates are messages a
 * second.
 */
public sealed interface Assumption {
  /** The assumptions that carry no figures. */
  enum Fixed implements Assumption {
    NONE,
    SUSTAINED,
    WITHOUT_FAULTS,
    GROUPS_SUMMED,
    PRODUCERS_STOPPED,
    NORMAL_TRAFFIC,
    OUTAGE_LIMITED_BY_BUDGET,
    LIMITED_BY_DISK,
    LIMITED_BY_RETENTION,
    STEPS_COMPARED,
    NO_STEPS,
    PARTITION_RULE,
    PARTITIONS_NOT_THE_LIMIT
  }

  /** The reasons for which a figure is not measured. */
  enum MissingData implements Assumption {
    NO_RECOVERY,
    NO_GROUP_MEASURED,
    GROUP_NOT_MEASURED,
    SLOWEST_GROUP_NOT_MEASURED,
    REJECTIONS,
    WORKLOAD_RATE_IS_MAX,
    NO_NORMAL_TRAFFIC,
    DISK_UNKNOWN,
    RETENTION_UNKNOWN,
    RETENTION_UNLIMITED
  }

  /** Each broker has this much space left, and a message takes this much with its replicas. */
  record DiskSpace(double bytesPerBroker, double bytesPerMessage) implements Assumption {}

  /** The topic with the shortest retention keeps this many seconds of normal traffic. */
  record Retention(String topic, double seconds) implements Assumption {}

  /**
   * A group must reach a rate with consumers that are as fast as the drill's.
   *
   * @param obstacle the limit that more consumers do not lift, or null if nothing stands in their
   *     way
   */
  record ConsumerThroughput(double requiredRate, double consumerRate, @Nullable Bottleneck obstacle)
      implements Assumption {}

  /**
   * The brokers must serve a rate, and the rig's brokers together serve {@code rigRate}.
   *
   * @param declared whether {@code rigRate} comes from {@code kafka.capacity} and not from the run
   * @param relativeSize the number of the rig's brokers that one production broker is worth
   * @param lowerBound whether they must serve more than that, and the run did not find their limit
   */
  record BrokerThroughput(
      double requiredRate,
      int rigBrokers,
      double rigRate,
      boolean declared,
      double relativeSize,
      boolean lowerBound)
      implements Assumption {}

  /** Only the drill's groups use the database. The high end keeps it under this utilization. */
  record DatabaseHeadroom(double maxUtilization) implements Assumption {}
}

package io.lagdrill.runtime.probe;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * The consumer groups as the brokers saw them at one moment. A group whose lag could not be read is
 * missing.
 *
 * @param settledBefore how many sends had completed before this reading began
 */
public record LagReading(
    double elapsed, long settledBefore, Map<String, Lag> lags, Map<String, Members> members) {
  public static final LagReading NONE = new LagReading(0, 0, Map.of(), Map.of());

  /**
   * One group's offsets.
   *
   * @param age seconds for which its oldest uncommitted message has waited
   */
  public record Lag(List<Partition> partitions, double age) {
    public long total() {
      return partitions.stream().mapToLong(Partition::lag).sum();
    }

    public long committed() {
      return partitions.stream().mapToLong(Partition::committed).sum();
    }
  }

  /** One partition of one group. Without a commit, {@code committed} is the log start offset. */
  public record Partition(TopicPartition id, long committed, long end) {
    public long lag() {
      return Math.max(0, end - committed);
    }
  }

  /**
   * One group's members.
   *
   * @param owners the client id to which each partition is assigned
   */
  public record Members(boolean stable, int count, Map<TopicPartition, String> owners) {}
}

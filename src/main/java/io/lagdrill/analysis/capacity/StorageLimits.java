package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Computes the backlog that the brokers' disks and retention hold, in messages of all topics. */
public record StorageLimits(RunView view) {
  CapacityFigure disk() {
    EnvironmentInfo environment = view.stored().environment();
    Long free = environment == null ? null : environment.kafka().diskFreeBytes();
    Long size = environment == null ? null : environment.kafka().diskBytes();
    LoadTally.Volume sent = view.total().load().acknowledged();
    double written = view.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse(0);
    if (environment == null
        || free == null
        || size == null
        || written == 0
        || sent.messages() == 0) {
      return CapacityFigure.notMeasured(Dimension.COUNT, Assumption.MissingData.DISK_UNKNOWN);
    }
    double space = Math.max(0, free - (1 - DiskProtection.MAX_DISK_USED) * size);
    double messages = space * environment.kafka().brokers() / written * sent.messages();
    // The low end of the range assumes that messages do not compress.
    double uncompressedBytes = 0;
    for (Map.Entry<String, EnvironmentInfo.TopicFacts> topic :
        environment.kafka().topics().entrySet()) {
      uncompressedBytes +=
          (double) view.total().load().acknowledged(List.of(topic.getKey())).bytes()
              * topic.getValue().replication();
    }
    return CapacityFigure.of(
        Dimension.COUNT,
        messages,
        messages * written / Math.max(written, uncompressedBytes),
        messages,
        CapacityFigure.Basis.forScale(messages / sent.messages()),
        new Assumption.DiskSpace(space, written / sent.messages()));
  }

  CapacityFigure retention() {
    return retention(view.drill().workload().topicNames());
  }

  /** Returns the backlog at which the first of some topics deletes unread messages. */
  CapacityFigure retention(List<String> topics) {
    double normal = view.drill().workload().normalPerSecond();
    String topic =
        topics.stream().min(Comparator.comparingDouble(this::retentionSeconds)).orElseThrow();
    double seconds = retentionSeconds(topic);
    if (Double.isInfinite(normal)) {
      return CapacityFigure.notMeasured(
          Dimension.COUNT, Assumption.MissingData.WORKLOAD_RATE_IS_MAX);
    }
    if (Double.isInfinite(seconds)) {
      return CapacityFigure.notMeasured(
          Dimension.COUNT,
          topics.stream().allMatch(this::knowsRetention)
              ? Assumption.MissingData.RETENTION_UNLIMITED
              : Assumption.MissingData.RETENTION_UNKNOWN);
    }
    double messages = seconds * normal;
    return CapacityFigure.of(
        Dimension.COUNT,
        messages,
        messages,
        messages,
        CapacityFigure.Basis.DECLARED,
        new Assumption.Retention(topic, seconds));
  }

  boolean knowsRetention(String topic) {
    return retentionMillis(topic).isPresent();
  }

  private EnvironmentInfo.@Nullable TopicFacts facts(String topic) {
    EnvironmentInfo environment = view.stored().environment();
    return environment == null ? null : environment.kafka().topics().get(topic);
  }

  /**
   * Returns a topic's retention time, which is negative if it is unlimited. What lagdrill gives its
   * own topics says nothing about production, so the drill file's setting or the brokers' default
   * is used.
   */
  private OptionalDouble retentionMillis(String topic) {
    EnvironmentInfo.TopicFacts facts = facts(topic);
    Long usual = facts == null ? null : facts.usualRetentionMillis();
    OptionalDouble own =
        RunView.numericSetting(view.drill().workload().topic(topic).config(), "retention.ms");
    return own.isPresent() || usual == null ? own : OptionalDouble.of((double) usual);
  }

  /** Returns the seconds of normal traffic that a topic retains; infinite if no limit is known. */
  public double retentionSeconds(String name) {
    return retentionSeconds(name, view.drill().workload().normalPerSecond());
  }

  /** Returns the same for another rate of all topics together. */
  double retentionSeconds(String name, double traffic) {
    Workload workload = view.drill().workload();
    Topic topic = workload.topic(name);
    EnvironmentInfo.TopicFacts facts = facts(name);
    double millis = retentionMillis(name).orElse(-1);
    double bytes = RunView.numericSetting(topic.config(), "retention.bytes").orElse(-1);
    double uncompressedBytes =
        (double) view.total().load().acknowledged().bytes()
            * (facts == null ? 1 : facts.replication());
    double written = view.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse(0);
    double partitionBytesPerSecond =
        traffic
            * workload.shares().getOrDefault(name, 0.0)
            * workload.sizesOf(name).meanBytes()
            * (written > 0 && uncompressedBytes > 0 ? written / uncompressedBytes : 1)
            / topic.partitions();
    return Math.min(
        millis < 0 ? Double.POSITIVE_INFINITY : millis / 1000,
        bytes < 0 || !Double.isFinite(partitionBytesPerSecond) || partitionBytesPerSecond == 0
            ? Double.POSITIVE_INFINITY
            : bytes / partitionBytesPerSecond);
  }
}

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
import java.util.stream.DoubleStream;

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
    double normal = view.drill().workload().normalPerSecond();
    String topic =
        view.drill().workload().topicNames().stream()
            .min(Comparator.comparingDouble(this::retentionSeconds))
            .orElseThrow();
    double seconds = retentionSeconds(topic);
    if (Double.isInfinite(seconds * normal)) {
      return CapacityFigure.notMeasured(
          Dimension.COUNT,
          Double.isInfinite(normal)
              ? Assumption.MissingData.WORKLOAD_RATE_IS_MAX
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

  /** Returns how much normal traffic fits both disk and retention; infinite if neither is known. */
  double longestOutageSeconds() {
    return DoubleStream.of(disk().value(), retention().value())
        .filter(Double::isFinite)
        .map(messages -> messages / view.drill().workload().normalPerSecond())
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }

  /**
   * Returns the seconds of normal traffic that a topic retains. The retention that lagdrill gives
   * its own topics says nothing about production, so the drill file's setting or the brokers'
   * default is used.
   */
  public double retentionSeconds(String name) {
    Workload workload = view.drill().workload();
    Topic topic = workload.topic(name);
    EnvironmentInfo environment = view.stored().environment();
    EnvironmentInfo.TopicFacts facts =
        environment == null ? null : environment.kafka().topics().get(name);
    Long defaultMillis = facts == null ? null : facts.usualRetentionMillis();
    double millis =
        RunView.numericSetting(topic.config(), "retention.ms")
            .orElse(defaultMillis == null ? -1 : (double) defaultMillis);
    double bytes = RunView.numericSetting(topic.config(), "retention.bytes").orElse(-1);
    double uncompressedBytes =
        (double) view.total().load().acknowledged().bytes()
            * (facts == null ? 1 : facts.replication());
    double written = view.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse(0);
    double partitionBytesPerSecond =
        workload.normalPerSecond()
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

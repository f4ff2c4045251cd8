package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** The backlog that the brokers can keep, in messages of all topics together. */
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
      return CapacityFigure.unknown(
          Dimension.COUNT,
          "the brokers' free space, or what the run wrote to it, could not be read");
    }
    double space = Math.max(0, free - (1 - DiskProtection.FULL) * size);
    double messages = space * environment.kafka().brokers() / written * sent.messages();
    double raw = 0;
    for (Map.Entry<String, EnvironmentInfo.TopicFacts> topic :
        environment.kafka().topics().entrySet()) {
      raw +=
          (double) view.total().load().acknowledged(List.of(topic.getKey())).bytes()
              * topic.getValue().replication();
    }
    return CapacityFigure.of(
        Dimension.COUNT,
        messages,
        messages * written / Math.max(written, raw),
        messages,
        CapacityFigure.Basis.at(messages / sent.messages()),
        "%s a broker before its disk is 90%% full, at %s a message with its replicas, spread evenly; the low end is without compression"
            .formatted(HumanFormat.bytes(space), HumanFormat.bytes(written / sent.messages())));
  }

  CapacityFigure retention() {
    double normal = view.drill().workload().normalPerSecond();
    String topic =
        view.drill().workload().topicNames().stream()
            .min(Comparator.comparingDouble(this::keeps))
            .orElseThrow();
    double seconds = keeps(topic);
    if (Double.isInfinite(seconds * normal)) {
      return CapacityFigure.unknown(
          Dimension.COUNT,
          Double.isInfinite(normal)
              ? "workload.rate is max"
              : "retention is unlimited, or could not be read");
    }
    double messages = seconds * normal;
    return CapacityFigure.of(
        Dimension.COUNT,
        messages,
        messages,
        messages,
        CapacityFigure.Basis.DECLARED,
        "%s keeps %s of normal traffic, by its config or else the brokers' default"
            .formatted(topic, HumanFormat.seconds(seconds)));
  }

  /** Seconds of normal traffic that fit both; infinite where neither is known. */
  double longestOutage() {
    return DoubleStream.of(disk().value(), retention().value())
        .filter(Double::isFinite)
        .map(messages -> messages / view.drill().workload().normalPerSecond())
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }

  /**
   * Seconds of normal traffic that a topic keeps. The retention that lagdrill gives its own topics
   * says nothing of production's, so the drill file's or the brokers' counts.
   */
  public double keeps(String name) {
    Workload workload = view.drill().workload();
    Topic topic = workload.topic(name);
    EnvironmentInfo environment = view.stored().environment();
    EnvironmentInfo.TopicFacts found =
        environment == null ? null : environment.kafka().topics().get(name);
    Long usual = found == null ? null : found.usualRetentionMillis();
    double millis =
        RunView.number(topic.config(), "retention.ms").orElse(usual == null ? -1 : (double) usual);
    double bytes = RunView.number(topic.config(), "retention.bytes").orElse(-1);
    double logical =
        (double) view.total().load().acknowledged().bytes()
            * (found == null ? 1 : found.replication());
    double written = view.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse(0);
    double filling =
        workload.normalPerSecond()
            * workload.shares().getOrDefault(name, 0.0)
            * workload.sizesOf(name).meanBytes()
            * (written > 0 && logical > 0 ? written / logical : 1)
            / topic.partitions();
    return Math.min(
        millis < 0 ? Double.POSITIVE_INFINITY : millis / 1000,
        bytes < 0 || !Double.isFinite(filling) || filling == 0
            ? Double.POSITIVE_INFINITY
            : bytes / filling);
  }
}

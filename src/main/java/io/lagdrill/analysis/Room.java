package io.lagdrill.analysis;

import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.journal.Rig;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.signal.Gauge;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** The backlog that the brokers can keep, in messages of all topics together. */
record Room(Facts facts) {
  Figure disk() {
    Rig rig = facts.run().rig();
    Long free = rig == null ? null : rig.kafka().diskFreeBytes();
    Long size = rig == null ? null : rig.kafka().diskBytes();
    LoadTally.Volume sent = facts.total().load().acknowledged();
    double written = facts.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse(0);
    if (rig == null || free == null || size == null || written == 0 || sent.messages() == 0) {
      return Figure.unknown(
          Dimension.COUNT,
          "the brokers' free space, or what the run wrote to it, could not be read");
    }
    double space = Math.max(0, free - (1 - DiskProtection.FULL) * size);
    double messages = space * rig.kafka().brokers() / written * sent.messages();
    double raw = 0;
    for (Map.Entry<String, Rig.TopicFacts> topic : rig.kafka().topics().entrySet()) {
      raw +=
          (double) facts.total().load().acknowledged(List.of(topic.getKey())).bytes()
              * topic.getValue().replication();
    }
    return Figure.of(
        Dimension.COUNT,
        messages,
        messages * written / Math.max(written, raw),
        messages,
        Figure.Basis.at(messages / sent.messages()),
        "%s a broker before its disk is 90%% full, at %s a message with its replicas, spread evenly; the low end is without compression"
            .formatted(Human.bytes(space), Human.bytes(written / sent.messages())));
  }

  Figure retention() {
    double normal = facts.drill().workload().normalPerSecond();
    String topic =
        facts.drill().workload().topicNames().stream()
            .min(Comparator.comparingDouble(this::keeps))
            .orElseThrow();
    double seconds = keeps(topic);
    if (Double.isInfinite(seconds * normal)) {
      return Figure.unknown(
          Dimension.COUNT,
          Double.isInfinite(normal)
              ? "workload.rate is max"
              : "retention is unlimited, or could not be read");
    }
    double messages = seconds * normal;
    return Figure.of(
        Dimension.COUNT,
        messages,
        messages,
        messages,
        Figure.Basis.DECLARED,
        "%s keeps %s of normal traffic, by its config or else the brokers' default"
            .formatted(topic, Human.seconds(seconds)));
  }

  /** Seconds of normal traffic that fit both; infinite where neither is known. */
  double longestOutage() {
    return DoubleStream.of(disk().value(), retention().value())
        .filter(Double::isFinite)
        .map(messages -> messages / facts.drill().workload().normalPerSecond())
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }

  /**
   * Seconds of normal traffic that a topic keeps. The retention that lagdrill gives its own topics
   * says nothing of production's, so the drill file's or the brokers' counts.
   */
  double keeps(String name) {
    Workload workload = facts.drill().workload();
    Topic topic = workload.topic(name);
    Rig rig = facts.run().rig();
    Rig.TopicFacts found = rig == null ? null : rig.kafka().topics().get(name);
    Long usual = found == null ? null : found.usualRetentionMillis();
    double millis =
        Facts.number(topic.config(), "retention.ms").orElse(usual == null ? -1 : (double) usual);
    double bytes = Facts.number(topic.config(), "retention.bytes").orElse(-1);
    double logical =
        (double) facts.total().load().acknowledged().bytes()
            * (found == null ? 1 : found.replication());
    double written = facts.rows().max(Gauge.KAFKA_WRITTEN.key()).orElse(0);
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

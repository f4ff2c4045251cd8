package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.PartitionDistribution;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.PartitionRow;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Risks in how messages lie over partitions, and partitions over consumers and brokers. */
record PartitionRisks(RiskCollector collector, RunView view) {
  private static final double UNEVEN = 1.15;
  private static final double HOT = 2;
  private static final double SKEWED = 1.5;

  /** Fewer messages a partition than this are uneven by chance. */
  private static final int ENOUGH = 100;

  PartitionRisks(RiskCollector collector) {
    this(collector, collector.view);
  }

  void look() {
    Map<String, Map<Integer, Long>> sent = new LinkedHashMap<>();
    for (String group : view.groups()) {
      if (!view.drill().group(group).isExternal()) {
        idleConsumers(group);
      }
      unevenAssignment(group);
      Map.Entry<Double, List<PartitionRow>> last = view.partitions(group).lastEntry();
      for (PartitionRow row : last == null ? List.<PartitionRow>of() : last.getValue()) {
        sent.computeIfAbsent(row.topic(), topic -> new TreeMap<>())
            .merge(row.partition(), row.end(), Math::max);
      }
    }
    sent.values().removeIf(ends -> sum(ends.values()) < ENOUGH * ends.size());
    if (sent.isEmpty()) {
      collector.lacks(RiskId.HOT_PARTITION, "too few messages");
    }
    sent.forEach(this::hotPartition);
    leaderSkew(sent);
  }

  private void idleConsumers(String group) {
    int consumers = view.consumers(group);
    int partitions = view.drill().partitionsOf(group);
    if (consumers > partitions) {
      collector.raise(
          RiskId.IDLE_CONSUMERS,
          Risk.Severity.LOW,
          "Some consumers have nothing to read",
          "%s has %d consumers for %s, which leaves %d idle"
              .formatted(
                  group,
                  consumers,
                  HumanFormat.many(partitions, "partition"),
                  consumers - partitions),
          "Run %s with %s, or give its topics %d partitions."
              .formatted(group, HumanFormat.many(partitions, "consumer"), consumers));
    }
  }

  private void unevenAssignment(String group) {
    PartitionDistribution distribution =
        collector
            .model
            .fit(group)
            .map(DrainFit::distribution)
            .orElseGet(() -> PartitionDistribution.of(view, group, view.elapsed(), view.elapsed()));
    if (!distribution.owned()) {
      collector.lacks(
          RiskId.UNEVEN_ASSIGNMENT,
          "the owners of the partitions of " + group + " were never seen");
      return;
    }
    int partitions = distribution.partitions().size();
    int consumers =
        Math.min(
            partitions,
            view.drill().group(group).isExternal()
                ? distribution.held().size()
                : view.consumers(group));
    int most = distribution.held().stream().mapToInt(List::size).max().orElseThrow();
    double fair = (double) partitions / consumers;
    if (most < UNEVEN * fair) {
      return;
    }
    int divides =
        IntStream.rangeClosed(consumers, partitions)
            .filter(count -> partitions % count == 0)
            .findFirst()
            .orElseThrow();
    String assignor =
        "Set partition.assignment.strategy of "
            + group
            + " to CooperativeStickyAssignor: range gives every topic's spare partitions to the"
            + " same consumers.";
    collector.raise(
        RiskId.UNEVEN_ASSIGNMENT,
        most >= SKEWED * fair ? collector.weight(group) : Risk.Severity.LOW,
        "Partitions do not divide among the consumers",
        "the busiest consumer of %s holds %d of %d partitions where %s would be even, and the group is done only when it is"
            .formatted(group, most, partitions, HumanFormat.count(fair)),
        most > Math.ceil(fair)
            ? assignor
            : "Run %s with %d consumers, which divides its %d partitions."
                .formatted(group, divides, partitions));
  }

  private void hotPartition(String topic, Map<Integer, Long> ends) {
    Map.Entry<Integer, Long> top = Collections.max(ends.entrySet(), Map.Entry.comparingByValue());
    double total = sum(ends.values());
    if (ends.size() > 1 && top.getValue() >= HOT * (total - top.getValue()) / (ends.size() - 1)) {
      collector.raise(
          RiskId.HOT_PARTITION,
          Risk.Severity.MEDIUM,
          "One partition holds far more than its share",
          "partition %d of %s got %s of its messages, where %s would be even"
              .formatted(
                  top.getKey(),
                  topic,
                  HumanFormat.percent(top.getValue() / total),
                  HumanFormat.percent(1.0 / ends.size())),
          "Give %s a finer key, or salt its hot keys. More partitions or consumers do not help: one consumer reads each key, and old messages do not move."
              .formatted(topic));
    }
  }

  private void leaderSkew(Map<String, Map<Integer, Long>> sent) {
    EnvironmentInfo environment = view.stored().environment();
    Map<Integer, Long> led = new TreeMap<>();
    if (environment != null) {
      environment
          .kafka()
          .topics()
          .forEach(
              (name, topic) ->
                  sent.getOrDefault(name, Map.of())
                      .forEach(
                          (partition, end) -> {
                            if (partition < topic.leaders().size()) {
                              led.merge(topic.leaders().get(partition), end, Long::sum);
                            }
                          }));
    }
    if (environment == null || led.isEmpty()) {
      collector.lacks(RiskId.LEADER_SKEW, "too few messages, or the leaders could not be read");
      return;
    }
    Map.Entry<Integer, Long> top = Collections.max(led.entrySet(), Map.Entry.comparingByValue());
    double share = top.getValue() / sum(led.values());
    int brokers = environment.kafka().brokers();
    if (share * brokers > SKEWED * 1.02) {
      collector.raise(
          RiskId.LEADER_SKEW,
          Risk.Severity.MEDIUM,
          "One broker leads most of the traffic",
          "broker %d led %s of the messages, where %s would be even over %d brokers"
              .formatted(
                  top.getKey(),
                  HumanFormat.percent(share),
                  HumanFormat.percent(1.0 / brokers),
                  brokers),
          "Give the busy topics a multiple of %d partitions, elect preferred leaders, and reassign partitions if that is not enough."
              .formatted(brokers));
    }
  }

  private static double sum(Collection<Long> counts) {
    return (double) counts.stream().mapToLong(count -> count).sum();
  }
}

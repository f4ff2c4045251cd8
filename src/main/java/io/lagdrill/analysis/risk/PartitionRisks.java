package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.PartitionDistribution;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.PartitionRow;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Checks how messages are spread over partitions, and partitions over consumers and brokers. */
record PartitionRisks(RiskCollector collector, RunView view) {
  /** A consumer with this multiple of an even share of partitions is a risk. */
  private static final double UNEVEN_FACTOR = 1.15;

  /** A consumer or a broker with this multiple of an even share is a serious risk. */
  private static final double SKEW_FACTOR = 1.5;

  /** With fewer messages than this, partitions are uneven by chance. */
  private static final int MIN_MESSAGES_PER_PARTITION = 100;

  void check() {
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
    sent.values().removeIf(ends -> sum(ends.values()) < MIN_MESSAGES_PER_PARTITION * ends.size());
    if (sent.isEmpty()) {
      collector.lacks(RiskId.HOT_PARTITION, MissingEvidence.Kind.ENOUGH_MESSAGES);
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
          new RiskEvidence.IdleConsumers(group, consumers, partitions));
    }
  }

  private void unevenAssignment(String group) {
    PartitionDistribution distribution =
        collector
            .model
            .fit(group)
            .map(DrainFit::distribution)
            .orElseGet(() -> PartitionDistribution.of(view, group, view.elapsed(), view.elapsed()));
    if (!distribution.isFullyAssigned()) {
      collector.lacks(RiskId.UNEVEN_ASSIGNMENT, MissingEvidence.Kind.GROUP_ASSIGNMENT, group);
      return;
    }
    int partitions = distribution.partitions().size();
    int consumers =
        Math.min(
            partitions,
            view.drill().group(group).isExternal()
                ? distribution.partitionsByConsumer().size()
                : view.consumers(group));
    int maxHeld =
        distribution.partitionsByConsumer().stream().mapToInt(List::size).max().orElseThrow();
    double even = (double) partitions / consumers;
    if (maxHeld < UNEVEN_FACTOR * even) {
      return;
    }
    OptionalInt suggestedConsumers =
        maxHeld > Math.ceil(even)
            ? OptionalInt.empty()
            : IntStream.rangeClosed(consumers, partitions)
                .filter(count -> partitions % count == 0)
                .findFirst();
    collector.raise(
        RiskId.UNEVEN_ASSIGNMENT,
        maxHeld >= SKEW_FACTOR * even ? collector.severityFor(group) : Risk.Severity.LOW,
        new RiskEvidence.UnevenAssignment(group, maxHeld, partitions, even, suggestedConsumers));
  }

  private void hotPartition(String topic, Map<Integer, Long> ends) {
    Map.Entry<Integer, Long> top = Collections.max(ends.entrySet(), Map.Entry.comparingByValue());
    double total = sum(ends.values());
    if (PartitionDistribution.isHot((double) top.getValue(), total, ends.size())) {
      collector.raise(
          RiskId.HOT_PARTITION,
          Risk.Severity.MEDIUM,
          new RiskEvidence.HotPartition(topic, top.getKey(), top.getValue() / total, ends.size()));
    }
  }

  private void leaderSkew(Map<String, Map<Integer, Long>> sent) {
    EnvironmentInfo environment = view.stored().environment();
    Map<Integer, Long> led = new TreeMap<>();
    if (environment != null) {
      environment
          .kafka()
          .topics()
          .forEach((name, topic) ->
              sent.getOrDefault(name, Map.of())
                  .forEach((partition, end) -> {
                    if (partition < topic.leaders().size()) {
                      led.merge(topic.leaders().get(partition), end, Long::sum);
                    }
                  }));
    }
    if (environment == null || led.isEmpty()) {
      collector.lacks(RiskId.LEADER_SKEW, MissingEvidence.Kind.LEADERS);
      return;
    }
    Map.Entry<Integer, Long> top = Collections.max(led.entrySet(), Map.Entry.comparingByValue());
    double share = top.getValue() / sum(led.values());
    int brokers = environment.kafka().brokers();
    if (share * brokers > SKEW_FACTOR * 1.02) {
      collector.raise(
          RiskId.LEADER_SKEW,
          Risk.Severity.MEDIUM,
          new RiskEvidence.LeaderSkew(top.getKey(), share, brokers));
    }
  }

  private static double sum(Collection<Long> counts) {
    return (double) counts.stream().mapToLong(count -> count).sum();
  }
}

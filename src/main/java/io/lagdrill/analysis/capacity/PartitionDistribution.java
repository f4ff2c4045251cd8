package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.journal.PartitionRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a group's messages are spread over its partitions, and the partitions over its consumers.
 *
 * @param partitions the partitions by topic and number, with each one's messages as its {@code lag}
 * @param rangeAssignor whether the group uses the range assignor; any other is taken as round-robin
 */
public record PartitionDistribution(List<PartitionRow> partitions, boolean rangeAssignor) {
  /**
   * Reads the lags at {@code start}, or the end offsets if nothing lagged then. The owners come
   * from the first complete assignment from {@code ownersFrom} on, or else from the last one before
   * it.
   */
  public static PartitionDistribution of(
      RunView view, String group, double start, double ownersFrom) {
    NavigableMap<Double, List<PartitionRow>> samples = view.partitions(group);
    Map.Entry<Double, List<PartitionRow>> first = samples.floorEntry(start + 0.01);
    List<PartitionRow> atStart = first == null ? List.of() : first.getValue();
    boolean lagging = atStart.stream().anyMatch(row -> row.lag() > 0);
    Map<List<Object>, String> owners = new HashMap<>();
    Stream.concat(
            samples.tailMap(ownersFrom, true).values().stream(),
            samples.headMap(ownersFrom, false).descendingMap().values().stream())
        .filter(rows -> rows.stream().noneMatch(row -> row.owner().isEmpty()))
        .findFirst()
        .ifPresent(rows ->
            rows.forEach(row -> owners.put(List.of(row.topic(), row.partition()), row.owner())));
    Map<String, String> settings = view.drill().group(group).consumer();
    return new PartitionDistribution(
        atStart.stream()
            .sorted(
                Comparator.comparing(PartitionRow::topic).thenComparingInt(PartitionRow::partition))
            .map(row ->
                new PartitionRow(
                    row.elapsed(),
                    group,
                    row.topic(),
                    row.partition(),
                    lagging ? row.lag() : row.end(),
                    row.end(),
                    owners.getOrDefault(List.of(row.topic(), row.partition()), "")))
            .toList(),
        settings
                .getOrDefault("partition.assignment.strategy", "Range")
                .split(",", 2)[0]
                .contains("Range")
            && !"consumer".equalsIgnoreCase(settings.get("group.protocol")));
  }

  /** Returns whether every partition is assigned to a consumer. */
  public boolean isFullyAssigned() {
    return !partitions.isEmpty() && partitions.stream().noneMatch(row -> row.owner().isEmpty());
  }

  /**
   * Returns whether a partition's messages are at least twice the mean of a topic's other
   * partitions.
   */
  public static boolean isHot(double messages, double topicMessages, int partitions) {
    return partitions > 1 && messages >= 2 * (topicMessages - messages) / (partitions - 1);
  }

  /** Returns the partition with the most messages, if it is hot. */
  public Optional<PartitionRow> hotPartition() {
    return partitions.stream()
        .max(Comparator.comparingLong(PartitionRow::lag))
        .filter(top -> {
          List<PartitionRow> topic =
              partitions.stream().filter(row -> row.topic().equals(top.topic())).toList();
          return isHot((double) top.lag(), totalLag(topic), topic.size());
        });
  }

  /** Returns the partitions of each consumer that had any. */
  public Collection<List<PartitionRow>> partitionsByConsumer() {
    return partitions.stream().collect(Collectors.groupingBy(PartitionRow::owner)).values();
  }

  /** Returns each consumer's share of the messages, under the real assignment if it is known. */
  List<Double> consumerShares(int consumers) {
    return isFullyAssigned() ? shares(partitionsByConsumer()) : sharesAfterRebalance(consumers);
  }

  /** Returns the shares that the group's assignor would give to this many consumers. */
  List<Double> sharesAfterRebalance(int consumers) {
    Map<String, Long> sizes =
        partitions.stream()
            .collect(Collectors.groupingBy(PartitionRow::topic, Collectors.counting()));
    Map<Integer, List<PartitionRow>> assignment = new HashMap<>();
    for (int index = 0; index < partitions.size(); index++) {
      PartitionRow row = partitions.get(index);
      int owner =
          rangeAssignor
              ? rangeOwner(
                  row.partition(), sizes.getOrDefault(row.topic(), 1L).intValue(), consumers)
              : index % consumers;
      assignment.computeIfAbsent(owner, key -> new ArrayList<>()).add(row);
    }
    return shares(assignment.values());
  }

  /** The range assignor gives each consumer consecutive partitions, and the first ones an extra. */
  private static int rangeOwner(int partition, int partitions, int consumers) {
    int perConsumer = partitions / consumers;
    int withExtra = partitions % consumers;
    return partition < withExtra * (perConsumer + 1)
        ? partition / (perConsumer + 1)
        : withExtra + (partition - withExtra * (perConsumer + 1)) / Math.max(1, perConsumer);
  }

  private static List<Double> shares(Collection<List<PartitionRow>> assignment) {
    double[] lags =
        assignment.stream()
            .mapToDouble(PartitionDistribution::totalLag)
            .filter(lag -> lag > 0)
            .toArray();
    double total = Arrays.stream(lags).sum();
    return total == 0 ? List.of(1.0) : Arrays.stream(lags).mapToObj(lag -> lag / total).toList();
  }

  public static double totalLag(List<PartitionRow> rows) {
    return (double) rows.stream().mapToLong(PartitionRow::lag).sum();
  }
}

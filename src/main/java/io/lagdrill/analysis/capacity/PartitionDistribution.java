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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a group's messages lie over its partitions, and those over its consumers.
 *
 * @param partitions in order of topic and number; {@code lag} is each one's weight
 */
public record PartitionDistribution(List<PartitionRow> partitions, boolean byRange) {
  /** As a recovery began, with the owners that it first saw; with no recovery, as the run ended. */
  public static PartitionDistribution of(
      RunView view, String group, double start, double ownersFrom) {
    NavigableMap<Double, List<PartitionRow>> samples = view.partitions(group);
    Map.Entry<Double, List<PartitionRow>> first = samples.floorEntry(start + 0.01);
    List<PartitionRow> weighed = first == null ? List.of() : first.getValue();
    boolean lagging = weighed.stream().anyMatch(row -> row.lag() > 0);
    Map<List<Object>, String> owners = new HashMap<>();
    Stream.concat(
            samples.tailMap(ownersFrom, true).values().stream(),
            samples.headMap(ownersFrom, false).descendingMap().values().stream())
        .filter(rows -> rows.stream().noneMatch(row -> row.owner().isEmpty()))
        .findFirst()
        .ifPresent(
            rows ->
                rows.forEach(
                    row -> owners.put(List.of(row.topic(), row.partition()), row.owner())));
    Map<String, String> settings = view.drill().group(group).consumer();
    return new PartitionDistribution(
        weighed.stream()
            .sorted(
                Comparator.comparing(PartitionRow::topic).thenComparingInt(PartitionRow::partition))
            .map(
                row ->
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

  public boolean owned() {
    return !partitions.isEmpty() && partitions.stream().noneMatch(row -> row.owner().isEmpty());
  }

  /** The partitions of each consumer that held any. */
  public Collection<List<PartitionRow>> held() {
    return partitions.stream().collect(Collectors.groupingBy(PartitionRow::owner)).values();
  }

  /** Each consumer's share of the messages, as they were held. */
  List<Double> lanes(int consumers) {
    return owned() ? shares(held()) : reassigned(consumers);
  }

  /** The same for another number of consumers, as the group's assignor would deal them out. */
  List<Double> reassigned(int consumers) {
    Map<String, Long> sizes =
        partitions.stream()
            .collect(Collectors.groupingBy(PartitionRow::topic, Collectors.counting()));
    Map<Integer, List<PartitionRow>> dealt = new HashMap<>();
    for (int at = 0; at < partitions.size(); at++) {
      PartitionRow row = partitions.get(at);
      int owner =
          byRange
              ? rangeOwner(
                  row.partition(), sizes.getOrDefault(row.topic(), 1L).intValue(), consumers)
              : at % consumers;
      dealt.computeIfAbsent(owner, none -> new ArrayList<>()).add(row);
    }
    return shares(dealt.values());
  }

  /** Range gives each consumer a run of a topic's partitions, and the first ones one more. */
  private static int rangeOwner(int partition, int partitions, int consumers) {
    int each = partitions / consumers;
    int longer = partitions % consumers;
    return partition < longer * (each + 1)
        ? partition / (each + 1)
        : longer + (partition - longer * (each + 1)) / Math.max(1, each);
  }

  private static List<Double> shares(Collection<List<PartitionRow>> held) {
    double[] weights =
        held.stream()
            .mapToDouble(PartitionDistribution::weight)
            .filter(weight -> weight > 0)
            .toArray();
    double total = Arrays.stream(weights).sum();
    return total == 0
        ? List.of(1.0)
        : Arrays.stream(weights).mapToObj(weight -> weight / total).toList();
  }

  static double weight(List<PartitionRow> rows) {
    return (double) rows.stream().mapToLong(PartitionRow::lag).sum();
  }
}

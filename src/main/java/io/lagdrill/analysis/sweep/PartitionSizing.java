package io.lagdrill.analysis.sweep;

import io.lagdrill.analysis.capacity.PartitionRule;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The figures from which {@link PartitionRule} sizes one topic of a sweep.
 *
 * @param targetRate the messages a second at which this topic is to be drained
 * @param measuredAt the partitions of the point at which {@code partitionRate} was measured
 * @param reached whether that point itself drained at the target rate
 */
public record PartitionSizing(
    String topic,
    double targetRate,
    double partitionRate,
    int measuredAt,
    boolean reached,
    int consumers) {

  /**
   * Sizes each topic whose partitions the sweep varies.
   *
   * @param target the rate of all topics together, or null for the drill's highest rate
   */
  static List<PartitionSizing> of(
      List<SweepPoint> points, SweepRecommendation recommendation, @Nullable Rate target) {
    Drill drill = recommendation.recommended().drill();
    Workload workload = drill.workload();
    Map<String, Double> shares = workload.shares();
    double wanted =
        target != null
            ? workload.perSecond(target, shares)
            : DoubleStream.concat(
                    DoubleStream.of(workload.normalPerSecond()),
                    drill.phases().stream()
                        .mapToDouble(phase -> workload.perSecond(phase.rate(), shares)))
                .filter(Double::isFinite)
                .max()
                .orElse(0);
    Optional<SweepPoint> enough =
        points.stream()
            .filter(point -> point.passed() && trafficRate(point) >= wanted)
            .min(Comparator.comparing(SweepPoint::cost, Arrays::compare));
    SweepPoint basis = enough.orElse(recommendation.recommended());
    List<PartitionSizing> sizings = new ArrayList<>();
    for (String topic : varied(points)) {
      int partitions = basis.drill().workload().topic(topic).partitions();
      double share = shares.getOrDefault(topic, 0.0);
      int consumers =
          drill.groups().keySet().stream()
              .filter(group -> drill.topicsOf(group).contains(topic))
              .mapToInt(group -> basis.drill().group(group).consumers())
              .max()
              .orElse(0);
      if (wanted > 0 && share > 0 && trafficRate(basis) > 0) {
        sizings.add(
            new PartitionSizing(
                topic,
                wanted * share,
                trafficRate(basis) * share / partitions,
                partitions,
                enough.isPresent(),
                consumers));
      }
    }
    return sizings;
  }

  static List<String> varied(List<SweepPoint> points) {
    return points.getFirst().drill().workload().topicNames().stream()
        .filter(topic ->
            points.stream()
                    .map(point ->
                        Optional.ofNullable(point.drill().workload().topics().get(topic))
                            .map(Topic::partitions))
                    .distinct()
                    .count()
                > 1)
        .filter(topic ->
            points.stream().allMatch(point -> point.drill().workload().topics().containsKey(topic)))
        .toList();
  }

  /**
   * Returns the traffic that a point keeps up with. A message counts once, however many groups read
   * it.
   */
  private static double trafficRate(SweepPoint point) {
    Drill drill = point.drill();
    double readers =
        drill.groups().keySet().stream()
            .mapToDouble(group -> drill.shareOf(group, drill.workload().shares()))
            .sum();
    return point.rate().orElse(0.0) / readers;
  }

  public PartitionRule rule() {
    return new PartitionRule(targetRate / partitionRate, consumers);
  }
}

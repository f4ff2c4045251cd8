package io.lagdrill.sweep;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Rate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that one topic needs to be drained at a rate: the target over what one partition
 * gave, up to a power of two, with half as many again for headroom, and no fewer than its
 * consumers.
 *
 * @param targetRate messages a second, of this topic
 * @param measuredAt the partitions of the point that gave the rate of one
 * @param reached whether that point itself drained at the target rate
 */
record Sizing(
    String topic,
    double targetRate,
    double partitionRate,
    int measuredAt,
    boolean reached,
    int consumers) {
  private static final double HEADROOM = 1.5;

  /**
   * For each topic whose partitions vary.
   *
   * @param target of all topics together; null for the drill's highest rate
   */
  static List<Sizing> of(List<Point> points, Choice choice, @Nullable Rate target) {
    Drill drill = choice.recommended().drill();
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
    Optional<Point> enough =
        points.stream()
            .filter(point -> point.passed() && trafficRate(point) >= wanted)
            .min(Comparator.comparing(Point::cost, Arrays::compare));
    Point basis = enough.orElse(choice.recommended());
    List<Sizing> sizings = new ArrayList<>();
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
            new Sizing(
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

  static List<String> varied(List<Point> points) {
    return points.get(0).drill().workload().topicNames().stream()
        .filter(
            topic ->
                points.stream()
                        .map(
                            point ->
                                Optional.ofNullable(point.drill().workload().topics().get(topic))
                                    .map(Topic::partitions))
                        .distinct()
                        .count()
                    > 1)
        .filter(
            topic ->
                points.stream()
                    .allMatch(point -> point.drill().workload().topics().containsKey(topic)))
        .toList();
  }

  /**
   * The traffic that all groups of a point keep up with: each message once, however many read it.
   */
  private static double trafficRate(Point point) {
    Drill drill = point.drill();
    double readers =
        drill.groups().keySet().stream()
            .mapToDouble(group -> drill.shareOf(group, drill.workload().shares()))
            .sum();
    return point.rate().orElse(0.0) / readers;
  }

  private int rounded() {
    return 1
        << (int)
            Math.min(
                29,
                Math.max(0, Math.ceil(Math.log(targetRate / partitionRate) / Math.log(2) - 1e-9)));
  }

  int partitions() {
    return Math.max(consumers, (int) Math.ceil(rounded() * HEADROOM));
  }

  String sum() {
    return "%s needs %d partitions for %s: at %s each (measured with %d) that is %s, up to %d, times 1.5 for headroom%s.%s"
        .formatted(
            topic,
            partitions(),
            Human.rate(targetRate),
            Human.rate(partitionRate),
            measuredAt,
            Human.count(targetRate / partitionRate),
            rounded(),
            consumers > rounded() * HEADROOM
                ? ", and no fewer than its " + consumers + " consumers"
                : "",
            reached
                ? ""
                : " No point reached that rate, so this holds only if consumers, brokers and"
                    + " database grow with the partitions.");
  }
}

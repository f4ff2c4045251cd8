package io.lagdrill.analysis.sweep;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.BacklogDrainSplitter;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.LoadedDrill;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The runs that a sweep consists of. The first run is discarded, because it meets cold caches and a
 * cold JVM. Each round then runs every point once. Every other round is reversed, so that a drift
 * over time favours no point.
 *
 * @param target the rate to size partitions for
 * @param whyNoSharedBacklog why each run builds its own backlog, or null if all drain the same one
 */
public record SweepPlan(
    List<SweepPoint> points,
    int repeat,
    @Nullable Rate target,
    @Nullable String whyNoSharedBacklog) {
  private static final int MAX_REPEATS = 50;

  /** These keys affect neither the messages in the backlog nor the servers that hold them. */
  private static final Pattern DRAIN_ONLY_KEYS =
      Pattern.compile("(groups|breaker|guards|expect|faults|forecast)\\.(?!.*\\.topics$).*");

  /**
   * Checks every point's drill, and contacts nothing.
   *
   * @param load gives the drill with some more {@code --set} options
   */
  public static SweepPlan of(
      List<SweepAxis> axes,
      int repeat,
      @Nullable Rate target,
      Function<List<String>, LoadedDrill> load) {
    if (repeat < 1 || repeat > MAX_REPEATS) {
      throw new UsageException("--repeat takes 1 to " + MAX_REPEATS);
    }
    List<SweepPoint> points = new ArrayList<>();
    for (Map<String, String> settings : SweepAxis.grid(axes)) {
      SweepPoint point =
          new SweepPoint(
              settings,
              load.apply(
                  settings.entrySet().stream()
                      .map(each -> SweepAxis.assignment(each.getKey(), each.getValue()))
                      .toList()));
      if (settings.values().stream()
          .anyMatch(value -> point.loaded.secrets().stream().anyMatch(value::equals))) {
        throw new UsageException(
            "--vary cannot take a secret, since its values go into the results");
      }
      if (point.drill().phases().stream().noneMatch(Phase.Recovery.class::isInstance)) {
        throw new UsageException(
            "a sweep compares recovery times, and this drill has no recovery phase");
      }
      points.add(point);
    }
    if (target != null
        && (PartitionSizing.varied(points).isEmpty()
            || !(target.value() > 0)
            || target.equals(Rate.MAX))) {
      throw new UsageException(
          "--target-rate takes a rate such as 50k/s, in a sweep that varies a topic's partitions");
    }
    Set<String> varied = varied(points);
    if (varied.stream()
        .anyMatch(key -> key.matches("(kafka|postgres|control)\\.(bootstrap|url)"))) {
      throw new UsageException(
          "a sweep stays on one set of servers; run the drill on each, and `compare` the runs");
    }
    String recovery =
        "phases."
            + points.getFirst().drill().phases().stream()
                .filter(Phase.Recovery.class::isInstance)
                .findFirst()
                .orElseThrow()
                .name()
            + ".";
    Optional<String> whyNotShared =
        varied.stream()
            .filter(key -> !DRAIN_ONLY_KEYS.matcher(key).matches() && !key.startsWith(recovery))
            .findFirst()
            .map(key -> key + " is no setting of the drain")
            .or(() ->
                points.stream()
                    .flatMap(point -> BacklogDrainSplitter.whyNotSplittable(point.drill()).stream())
                    .findFirst());
    return new SweepPlan(points, repeat, target, whyNotShared.orElse(null));
  }

  /** Returns the keys whose values differ between points. */
  private static Set<String> varied(List<SweepPoint> points) {
    List<Map<String, String>> drills =
        points.stream().map(point -> DrillLoader.flat(point.drill())).toList();
    Set<String> keys = new TreeSet<>();
    drills.forEach(drill -> keys.addAll(drill.keySet()));
    keys.removeIf(key ->
        drills.stream()
            .allMatch(drill -> Objects.equals(drill.get(key), drills.getFirst().get(key))));
    return keys;
  }

  /** Returns the drill of the first point. */
  public Drill drill() {
    return points.getFirst().drill();
  }

  /** Returns the points in the order in which a round runs them. Rounds count from 1. */
  public List<SweepPoint> round(int round) {
    return round % 2 == 0 ? reversed() : points;
  }

  public List<SweepPoint> reversed() {
    List<SweepPoint> reversed = new ArrayList<>(points);
    Collections.reverse(reversed);
    return reversed;
  }
}

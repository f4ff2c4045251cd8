package io.lagdrill.sweep;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.drill.file.Halves;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.error.Refusal;
import io.lagdrill.unit.Rate;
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
 * The runs that a sweep consists of. One run comes first and is discarded, since it meets cold
 * caches and a cold JVM. Each round then runs every point once, every other round in reverse, so
 * that a drift over time favours none.
 *
 * @param target the rate to size partitions for
 * @param whyWhole why each run builds a backlog of its own; null if they all drain the same one
 */
public record Sweep(
    List<Point> points, int repeat, @Nullable Rate target, @Nullable String whyWhole) {
  private static final int MOST_REPEATS = 50;

  /** What has no bearing on the messages in the backlog, or on the servers that hold them. */
  private static final Pattern OF_THE_DRAIN =
      Pattern.compile("(groups|breaker|guards|expect|faults|forecast)\\.(?!.*\\.topics$).*");

  /**
   * Checks every point's drill, and contacts nothing.
   *
   * @param load gives the drill with some more {@code --set} options
   */
  public static Sweep of(
      List<Axis> axes,
      int repeat,
      @Nullable Rate target,
      Function<List<String>, LoadedDrill> load) {
    if (repeat < 1 || repeat > MOST_REPEATS) {
      throw new Refusal("--repeat takes 1 to " + MOST_REPEATS);
    }
    List<Point> points = new ArrayList<>();
    for (Map<String, String> settings : Axis.grid(axes)) {
      Point point =
          new Point(
              settings,
              load.apply(
                  settings.entrySet().stream()
                      .map(each -> Axis.assignment(each.getKey(), each.getValue()))
                      .toList()));
      if (settings.values().stream()
          .anyMatch(value -> point.loaded.secrets().stream().anyMatch(value::equals))) {
        throw new Refusal("--vary cannot take a secret, since its values go into the results");
      }
      if (point.drill().phases().stream().noneMatch(Phase.Recovery.class::isInstance)) {
        throw new Refusal("a sweep compares recovery times, and this drill has no recovery phase");
      }
      points.add(point);
    }
    if (target != null
        && (Sizing.varied(points).isEmpty() || !(target.value() > 0) || target.equals(Rate.MAX))) {
      throw new Refusal(
          "--target-rate takes a rate such as 50k/s, in a sweep that varies a topic's partitions");
    }
    Set<String> varied = varied(points);
    if (varied.stream()
        .anyMatch(key -> key.matches("(kafka|postgres|control)\\.(bootstrap|url)"))) {
      throw new Refusal(
          "a sweep stays on one set of servers; run the drill on each, and `compare` the runs");
    }
    String recovery =
        "phases."
            + points.get(0).drill().phases().stream()
                .filter(Phase.Recovery.class::isInstance)
                .findFirst()
                .orElseThrow()
                .name()
            + ".";
    Optional<String> whyWhole =
        varied.stream()
            .filter(key -> !OF_THE_DRAIN.matcher(key).matches() && !key.startsWith(recovery))
            .findFirst()
            .map(key -> key + " is no setting of the drain")
            .or(
                () ->
                    points.stream()
                        .flatMap(point -> Halves.whyWhole(point.drill()).stream())
                        .findFirst());
    return new Sweep(points, repeat, target, whyWhole.orElse(null));
  }

  /** The keys whose values differ between points. */
  private static Set<String> varied(List<Point> points) {
    List<Map<String, String>> drills =
        points.stream().map(point -> DrillFile.flat(point.drill())).toList();
    Set<String> keys = new TreeSet<>();
    drills.forEach(drill -> keys.addAll(drill.keySet()));
    keys.removeIf(
        key ->
            drills.stream()
                .allMatch(drill -> Objects.equals(drill.get(key), drills.get(0).get(key))));
    return keys;
  }

  /** The drill of its first point. */
  public Drill drill() {
    return points.get(0).drill();
  }

  /** What is about to happen, in a sentence. */
  public String outline() {
    int runs = points.size() * repeat + 1;
    return whyWhole == null
        ? "The backlog is built once and drained %d times, of which the first is discarded."
            .formatted(runs)
        : "The whole drill runs %d times, of which the first is discarded. Each run builds its own backlog, because %s."
            .formatted(runs, whyWhole);
  }

  /** The points of one round, from 1, in the order in which they run. */
  List<Point> round(int round) {
    List<Point> order = new ArrayList<>(points);
    if (round % 2 == 0) {
      Collections.reverse(order);
    }
    return order;
  }
}

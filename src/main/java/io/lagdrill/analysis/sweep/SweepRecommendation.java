package io.lagdrill.analysis.sweep;

import io.lagdrill.core.unit.HumanFormat;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The cheapest point that passed and is within noise of the fastest that did.
 *
 * @param noise the share of the best time within which two points count as equally fast
 */
record SweepRecommendation(SweepPoint recommended, SweepPoint fastest, double noise) {
  private static final double LEAST_NOISE = 0.05;
  private static final double NOISE_WITHOUT_REPEATS = 0.1;

  /** However much runs differ, a point that is this much slower is slower. */
  static final double MOST_NOISE = 0.2;

  /** A recovery ends at a commit, and commits come this far apart. */
  private static final double RESOLUTION_SECONDS = 0.1;

  static Optional<SweepRecommendation> among(List<SweepPoint> points) {
    Comparator<SweepPoint> byTime =
        Comparator.comparingDouble(point -> point.seconds().orElseThrow());
    List<SweepPoint> passed = points.stream().filter(SweepPoint::passed).toList();
    double noise =
        Math.max(LEAST_NOISE, Math.min(MOST_NOISE, spread(points).orElse(NOISE_WITHOUT_REPEATS)));
    return passed.stream()
        .min(byTime)
        .map(
            fastest -> {
              double best = fastest.seconds().orElseThrow();
              double limit = best + Math.max(RESOLUTION_SECONDS, best * noise);
              return new SweepRecommendation(
                  passed.stream()
                      .filter(point -> point.seconds().orElseThrow() <= limit)
                      .min(
                          Comparator.comparing(SweepPoint::cost, Arrays::compare)
                              .thenComparing(byTime))
                      .orElseThrow(),
                  fastest,
                  noise);
            });
  }

  /**
   * How far the runs of one point lie apart, as a share of its time: the median over the points.
   */
  static Optional<Double> spread(List<SweepPoint> points) {
    List<Double> spreads =
        points.stream()
            .map(SweepPoint::times)
            .filter(times -> times.getCount() > 1 && times.getAverage() > 0)
            .map(times -> (times.getMax() - times.getMin()) / times.getAverage())
            .sorted()
            .toList();
    return spreads.stream().skip(spreads.size() / 2).findFirst();
  }

  String why() {
    String time = HumanFormat.seconds(recommended.seconds().orElseThrow());
    return recommended.equals(fastest)
        ? "at %s it is the fastest point that passes, and no cheaper one comes within noise (%s) of it"
            .formatted(time, HumanFormat.share(noise))
        : "at %s it is the cheapest point that passes within noise (%s) of the fastest, %s with %s"
            .formatted(
                time,
                HumanFormat.share(noise),
                HumanFormat.seconds(fastest.seconds().orElseThrow()),
                fastest.label());
  }
}

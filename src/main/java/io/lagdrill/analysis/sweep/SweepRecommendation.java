package io.lagdrill.analysis.sweep;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The cheapest point that passed and is within noise of the fastest that did.
 *
 * @param noise the share of the best time within which two points count as equally fast
 */
public record SweepRecommendation(SweepPoint recommended, SweepPoint fastest, double noise) {
  private static final double MIN_NOISE = 0.05;
  private static final double NOISE_WITHOUT_REPEATS = 0.1;

  /**
   * A point that is slower by more than this share is never taken as equal, however much runs
   * differ.
   */
  public static final double MAX_NOISE = 0.2;

  /** A recovery ends at a commit, and commits come this far apart. */
  private static final double RESOLUTION_SECONDS = 0.1;

  static Optional<SweepRecommendation> among(List<SweepPoint> points) {
    Comparator<SweepPoint> byTime =
        Comparator.comparingDouble(point -> point.seconds().orElseThrow());
    List<SweepPoint> passed = points.stream().filter(SweepPoint::passed).toList();
    double noise =
        Math.max(MIN_NOISE, Math.min(MAX_NOISE, spread(points).orElse(NOISE_WITHOUT_REPEATS)));
    return passed.stream()
        .min(byTime)
        .map(fastest -> {
          double best = fastest.seconds().orElseThrow();
          double limit = best + Math.max(RESOLUTION_SECONDS, best * noise);
          return new SweepRecommendation(
              passed.stream()
                  .filter(point -> point.seconds().orElseThrow() <= limit)
                  .min(
                      Comparator.comparing(SweepPoint::cost, Arrays::compare).thenComparing(byTime))
                  .orElseThrow(),
              fastest,
              noise);
        });
  }

  /**
   * Returns the median, over the points, of how far the runs of a point lie apart as a share of its
   * time.
   */
  public static Optional<Double> spread(List<SweepPoint> points) {
    List<Double> spreads =
        points.stream()
            .map(SweepPoint::times)
            .filter(times -> times.getCount() > 1 && times.getAverage() > 0)
            .map(times -> (times.getMax() - times.getMin()) / times.getAverage())
            .sorted()
            .toList();
    return spreads.stream().skip(spreads.size() / 2).findFirst();
  }
}

package io.lagdrill.engine.search;

import io.lagdrill.drill.Canary;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Finds the limit of a canary whose slow requests grow more frequent with the rate, and have no
 * rate at which they begin. One hold then passes or breaks by luck, so all holds are pooled.
 *
 * <p>The limit is the level above which slow requests come at over {@link #ACCEPTED_SHARE} of the
 * frequency that breaks a window. It is the split of the holds, in order of level, that leaves the
 * greatest excess above it, which is where an isotonic regression crosses that frequency.
 */
final class GradualLimit {
  /** At a higher frequency, some window of a long recovery is likely to break. */
  private static final double ACCEPTED_SHARE = 0.45;

  /** A smaller excess, in windows' worth of slow requests, is too little evidence. */
  private static final double MIN_EXCESS = 0.5;

  private GradualLimit() {}

  /** Returns the lowest level that is too high for any canary, if there is one. */
  static Optional<SearchPlanner.Bound> of(List<SearchStep> steps) {
    return steps.stream()
        .flatMap(step -> step.slowRequests().keySet().stream())
        .distinct()
        .flatMap(canary -> of(canary, steps).stream())
        .min(Comparator.comparingDouble(SearchPlanner.Bound::level));
  }

  /** Returns whether a hold had so few slow requests that they cannot account for a limit. */
  static boolean isQuiet(SearchStep step) {
    return step.passed()
        && step.slowRequests().values().stream().allMatch(slow -> slow <= accepted(step) / 2);
  }

  private static double accepted(SearchStep step) {
    return ACCEPTED_SHARE * step.seconds() / Canary.WINDOW_SECONDS;
  }

  private static Optional<SearchPlanner.Bound> of(String canary, List<SearchStep> steps) {
    NavigableMap<Double, Double> excessByLevel = new TreeMap<>();
    for (SearchStep step : steps) {
      Double slow = step.slowRequests().get(canary);
      if (slow != null && !step.sudden()) {
        excessByLevel.merge(step.level(), slow - accepted(step), Double::sum);
      }
    }
    SearchPlanner.Bound bound = null;
    double greatest = MIN_EXCESS;
    double above = 0;
    for (Map.Entry<Double, Double> level : excessByLevel.descendingMap().entrySet()) {
      above += level.getValue();
      if (above > greatest) {
        greatest = above;
        bound = new SearchPlanner.Bound(level.getKey(), canary);
      }
    }
    return Optional.ofNullable(bound);
  }
}

package io.lagdrill.analysis.sweep;

import io.lagdrill.analysis.verdict.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the points of a sweep whose verdicts change back and forth along one axis, as in fail,
 * pass, fail. That can be a real optimum or chance, and only more runs tell which.
 */
public final class SweepContradictions {
  /** A point that is part of a contradiction is run this often in all. */
  public static final int RUNS_TO_CONFIRM = 3;

  private SweepContradictions() {}

  /** Returns the points on both sides of each change of verdict, on every line that has several. */
  public static List<SweepPoint> among(List<SweepPoint> points) {
    Set<SweepPoint> found = new HashSet<>();
    for (String axis : points.getFirst().settings.keySet()) {
      lines(points, axis).forEach(line -> found.addAll(aroundChanges(line)));
    }
    return points.stream().filter(found::contains).toList();
  }

  /** Returns the contradicting points that need another run. */
  public static List<SweepPoint> unconfirmed(List<SweepPoint> points) {
    return among(points).stream().filter(point -> point.trials.size() < RUNS_TO_CONFIRM).toList();
  }

  /** Returns the contradicting points whose own runs disagree, which shows that chance decides. */
  public static List<SweepPoint> unsettled(List<SweepPoint> points) {
    return among(points).stream()
        .filter(point ->
            !point.passed()
                && point.trials.stream().anyMatch(trial -> trial.verdict() == Verdict.PASS))
        .toList();
  }

  /**
   * Groups the points that differ only on an axis, in its order. Words have no order, so they form
   * no line.
   */
  private static Collection<List<SweepPoint>> lines(List<SweepPoint> points, String axis) {
    Function<SweepPoint, String> value = point -> point.settings.getOrDefault(axis, "");
    return points.stream()
        .filter(point ->
            point.refusal == null
                && !point.trials.isEmpty()
                && value.apply(point).matches("(?i)\\d.*|max"))
        .sorted(Comparator.comparingDouble(point -> SweepPoint.figure(value.apply(point))))
        .collect(
            Collectors.groupingBy(point -> {
              Map<String, String> others = new HashMap<>(point.settings);
              others.remove(axis);
              return others;
            }))
        .values();
  }

  private static List<SweepPoint> aroundChanges(List<SweepPoint> line) {
    List<SweepPoint> around = new ArrayList<>();
    for (int at = 1; at < line.size(); at++) {
      if (line.get(at).passed() != line.get(at - 1).passed()) {
        around.addAll(line.subList(at - 1, at + 1));
      }
    }
    return around.size() > 2 ? around : List.of();
  }
}

package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DrillEnding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether two runs drilled the same workload. Their tuning and their servers may differ,
 * because a comparison is meant to show the effect of those.
 *
 * @param obstacles why none of their results can be compared
 * @param timeObstacles why their recovery times cannot be compared, although their rates can
 * @param harder whether the later run had a larger backlog or more traffic
 */
public record Comparability(
    List<ComparisonObstacle> obstacles, List<ComparisonObstacle> timeObstacles, boolean harder) {
  /** Two figures that differ by no more than this share count as equal. */
  private static final double TOLERANCE = 0.05;

  static Comparability of(RunView before, RunView after) {
    List<ComparisonObstacle> obstacles = new ArrayList<>();
    boolean safeRates = before.confirmedStep().isPresent() && after.confirmedStep().isPresent();
    if (!safeRates) {
      obstacleIn(before).ifPresent(obstacles::add);
      obstacleIn(after).ifPresent(obstacles::add);
    }
    List<String> shared = after.groups().stream().filter(before.groups()::contains).toList();
    if (shared.isEmpty()) {
      obstacles.add(new ComparisonObstacle.NoCommonGroup());
    }
    if (!obstacles.isEmpty()) {
      return new Comparability(obstacles, List.of(), false);
    }

    List<ComparisonObstacle> timeObstacles = new ArrayList<>();
    for (String group : shared) {
      if (differ(before.meanBytes(group), after.meanBytes(group))) {
        obstacles.add(
            new ComparisonObstacle.MessageSizeChanged(
                group, before.meanBytes(group), after.meanBytes(group)));
      }
      if (!safeRates && differ(backlog(before, group), backlog(after, group))) {
        timeObstacles.add(
            new ComparisonObstacle.BacklogChanged(
                group, backlog(before, group), backlog(after, group)));
      }
    }
    if (!obstacles.isEmpty() || safeRates) {
      return new Comparability(obstacles, timeObstacles, false);
    }
    if (differ(traffic(before), traffic(after))) {
      timeObstacles.add(new ComparisonObstacle.TrafficChanged(traffic(before), traffic(after)));
    }
    boolean harder =
        grew(traffic(before), traffic(after))
            || shared.stream()
                .anyMatch(group -> grew(backlog(before, group), backlog(after, group)));
    return new Comparability(obstacles, timeObstacles, harder);
  }

  private static Optional<ComparisonObstacle> obstacleIn(RunView run) {
    String id = run.stored().header().run();
    RecoveryResult slowest = run.slowest().orElse(null);
    if (run.smoke()) {
      return Optional.of(new ComparisonObstacle.SmokeRun(id));
    }
    if (slowest == null) {
      return Optional.of(new ComparisonObstacle.NoRecovery(id));
    }
    if (slowest.allGroups().disturbedBy() != null) {
      return Optional.of(
          new ComparisonObstacle.DisturbedRecovery(id, slowest.allGroups().disturbedBy()));
    }
    return !slowest.caughtUp() && interrupted(run)
        ? Optional.of(new ComparisonObstacle.InterruptedRecovery(id))
        : Optional.empty();
  }

  private static boolean interrupted(RunView run) {
    return run.ending()
        .map(end ->
            end.kind() == DrillEnding.Kind.INTERRUPTED || end.kind() == DrillEnding.Kind.BROKEN)
        .orElse(true);
  }

  private static boolean grew(double before, double after) {
    return before < (1 - TOLERANCE) * after;
  }

  private static boolean differ(double one, double other) {
    return grew(one, other) || grew(other, one);
  }

  /** Returns whether a new failure in the later run counts as a regression. */
  boolean comparableAndNoHarder() {
    return obstacles.isEmpty() && !harder;
  }

  private static double backlog(RunView run, String group) {
    return (double) run.slowest(group).orElseThrow().startLag();
  }

  private static double traffic(RunView run) {
    Phase.Recovery phase = run.slowest().orElseThrow().phase();
    Workload workload = run.drill().workload();
    return workload.perSecond(phase.rate(), workload.shares(phase.shares()));
  }

  boolean allows(ComparedMetric.Kind kind) {
    return switch (kind) {
      case TIME -> obstacles.isEmpty() && timeObstacles.isEmpty();
      case SPEED -> obstacles.isEmpty();
      case LATENCY -> comparableAndNoHarder();
      case CONTEXT -> false;
    };
  }
}

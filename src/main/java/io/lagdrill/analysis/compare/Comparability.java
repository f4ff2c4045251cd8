package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DrillEnding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * Whether two runs asked the same question. How they were tuned, and on what rig, may differ: that
 * is what a comparison is for.
 *
 * @param obstacles why none of their results can be held against each other
 * @param timeObstacles why their recovery times cannot, though their rates can
 * @param harder whether the later one had a larger backlog or more traffic
 */
public record Comparability(List<String> obstacles, List<String> timeObstacles, boolean harder) {
  private static final double NEAR = 0.05;

  static Comparability of(RunView before, RunView after) {
    List<String> all = new ArrayList<>();
    List<String> times = new ArrayList<>();
    for (RunView run : List.of(before, after)) {
      String name = "run " + run.stored().header().run();
      RecoveryResult slowest = run.slowest().orElse(null);
      if (run.smoke()) {
        all.add(name + " is a smoke run");
      } else if (slowest == null) {
        all.add(name + " has no recovery");
      } else if (slowest.allGroups().disturbedBy() != null) {
        all.add(
            "the recovery of " + name + " was disturbed by " + slowest.allGroups().disturbedBy());
      } else if (!slowest.caughtUp() && interrupted(run)) {
        all.add(name + " was interrupted in its recovery");
      }
    }
    List<String> shared = after.groups().stream().filter(before.groups()::contains).toList();
    if (shared.isEmpty()) {
      all.add("they have no group in common");
    }
    for (String group : all.isEmpty() ? shared : List.<String>of()) {
      differing("messages of " + group, Dimension.BYTES, before, after, run -> run.meanBytes(group))
          .ifPresent(all::add);
      differing("backlog of " + group, Dimension.COUNT, before, after, run -> backlog(run, group))
          .ifPresent(times::add);
    }
    if (all.isEmpty()) {
      differing("live traffic", Dimension.RATE, before, after, Comparability::traffic)
          .ifPresent(times::add);
    }
    boolean harder =
        all.isEmpty()
            && (grew(traffic(before), traffic(after))
                || shared.stream()
                    .anyMatch(group -> grew(backlog(before, group), backlog(after, group))));
    return new Comparability(all.stream().distinct().toList(), times, harder);
  }

  private static boolean interrupted(RunView run) {
    return run.ending()
        .map(
            end ->
                end.kind() == DrillEnding.Kind.INTERRUPTED || end.kind() == DrillEnding.Kind.BROKEN)
        .orElse(true);
  }

  private static boolean grew(double was, double is) {
    return was < (1 - NEAR) * is;
  }

  /** Whether the later one can be blamed for failing where the earlier did not. */
  boolean noExcuse() {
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

  private static Optional<String> differing(
      String what,
      Dimension unit,
      RunView before,
      RunView after,
      ToDoubleFunction<RunView> figure) {
    double was = figure.applyAsDouble(before);
    double is = figure.applyAsDouble(after);
    return grew(was, is) || grew(is, was)
        ? Optional.of(
            "the %s went from %s to %s".formatted(what, unit.format(was), unit.format(is)))
        : Optional.empty();
  }

  boolean allows(ComparedMetric.Kind kind) {
    return switch (kind) {
      case TIME -> obstacles.isEmpty() && timeObstacles.isEmpty();
      case SPEED -> obstacles.isEmpty();
      case CONTEXT -> false;
    };
  }
}

package io.lagdrill.analysis.run;

import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import java.util.List;
import java.util.stream.Stream;

/**
 * The times that are compared to see whom a drain harmed.
 *
 * @param baseline the second half of the quiet time before the backlog, because clients and servers
 *     are still warming up in the first. A drill without canaries may have none, and then this is
 *     all the time before the first recovery.
 * @param draining each recovery phase that began, and the hold that confirmed a safe rate
 */
public record HarmPeriods(Period baseline, Baseline kind, List<Period> draining) {

  /** The seconds that end in (from, to]. */
  public record Period(double from, double to) {
    public boolean covers(double elapsed) {
      return elapsed > from + 0.001 && elapsed <= to + 0.001;
    }
  }

  /** What was going on during the baseline. */
  public enum Baseline {
    /** Nothing but the canaries ran. */
    IDLE,
    /** The drill's first phases ran, with consumers that kept up. */
    QUIET_PHASES,
    /** The backlog was being built. */
    BACKLOG
  }

  static HarmPeriods of(RunView view, List<PhaseState> examined) {
    List<PhaseState> phases = view.phases();
    List<Period> draining =
        Stream.concat(
                examined.stream()
                    .filter(phase -> phase.recovery() != null)
                    .map(phase -> new Period(phase.start(), phase.end())),
                view.confirmedStep().stream().map(step -> new Period(step.from(), step.to())))
            .toList();
    double start = view.rows().size() == 0 ? 0 : view.rows().start();
    if (view.drill().idleBaselineSeconds() > 0) {
      double end = start + view.drill().idleBaselineSeconds() + PhaseSchedule.HALF_TICK;
      return new HarmPeriods(
          secondHalf(start, phases.isEmpty() ? start : Math.min(end, phases.getFirst().start())),
          Baseline.IDLE,
          draining);
    }
    int quiet = view.drill().quietPhases().size();
    if (quiet == 0) {
      return new HarmPeriods(
          new Period(start, endOfFirstBacklog(view)), Baseline.BACKLOG, draining);
    }
    double end = phases.stream().limit(quiet).mapToDouble(PhaseState::end).max().orElse(start);
    return new HarmPeriods(secondHalf(start, end), Baseline.QUIET_PHASES, draining);
  }

  private static Period secondHalf(double from, double to) {
    return new Period((from + to) / 2 + PhaseSchedule.HALF_TICK / 2, to);
  }

  /** Returns the time until which the run had drained no backlog. */
  static double endOfFirstBacklog(RunView view) {
    return view.phases().stream()
        .takeWhile(phase -> !view.phaseOf(phase).drainsBacklog())
        .mapToDouble(PhaseState::end)
        .max()
        .orElse(0);
  }
}

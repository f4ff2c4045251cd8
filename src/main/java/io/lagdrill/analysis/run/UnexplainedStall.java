package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.SessionState;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.protocol.GroupTally.Counter;
import io.lagdrill.journal.TimeSeries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A period in which a group had a backlog and drained nothing, for no reason that the run recorded.
 * It takes in the seconds at both ends, in which the drain stopped and began again.
 *
 * @param seconds the whole seconds in which nothing was drained
 * @param inWrites whether the consumers were waiting for their writes, and not for messages
 */
public record UnexplainedStall(double from, double to, double seconds, boolean inWrites) {
  private static final int MIN_ROWS = 3;

  /** A reason explains a stall if it took this share of one consumer's time. */
  private static final double MIN_SHARE = 0.5;

  private static final List<Counter> WAITS =
      List.of(Counter.WORK_NANOS, Counter.PACED_NANOS, Counter.THROTTLED_NANOS);
  private static final List<Counter> INCIDENTS =
      List.of(Counter.FAILED_WRITES, Counter.BACKOFF_NANOS, Counter.ASSIGNMENTS);

  /**
   * Finds a group's stalls. A group whose waits were not timed has none, because anything may
   * explain them.
   */
  static List<UnexplainedStall> find(RunView view, String group) {
    if (view.drill().group(group).isExternal() || !view.timedWaits(group)) {
      return List.of();
    }
    List<UnexplainedStall> stalls = new ArrayList<>();
    boolean sessionsSampled = view.rows().max(SessionState.CPU.key(group)).isPresent();
    for (RecoveryResult recovery : view.recoveries(group)) {
      SeriesSlice still =
          view.disturbances()
              .withoutFaults(view.rows(recovery).withoutStalls())
              .between(
                  recovery.phaseState().start() + recovery.groupRecovery().joiningSeconds(),
                  Double.MAX_VALUE)
              .where(row -> view.value(Signal.DRAIN_RATE.key(group), row) == 0)
              .where(row ->
                  view.value(Signal.LAG.key(group), row) != 0
                      && view.value(TimeSeries.cap(group), row) != 0);
      for (SeriesSlice run :
          recovery.mayHaveBeenPaused() ? List.<SeriesSlice>of() : still.consecutiveRuns()) {
        // A wait is counted when it ends, which is in the row after the stall.
        SeriesSlice around = view.rows().between(run.start() - 1.5, run.end() + 1.5);
        if (run.size() >= MIN_ROWS
            && (sessionsSampled || !inWrites(group, run))
            && !isExplained(view, group, run, around)) {
          stalls.add(
              new UnexplainedStall(
                  around.start(), around.end(), run.seconds(), inWrites(group, run)));
        }
      }
    }
    return List.copyOf(stalls);
  }

  private static boolean isExplained(
      RunView view, String group, SeriesSlice run, SeriesSlice around) {
    SeriesSlice after = around.between(run.start(), Double.MAX_VALUE);
    // The consumers that have a backlog also work and wait in that last row, which explains
    // nothing.
    int consumers = view.consumers(group);
    int busy =
        consumers
            - TimeBreakdown.idleConsumers(
                view, group, run.indices().max().orElseThrow(), consumers);
    double waited =
        WAITS.stream().mapToDouble(wait -> after.count(wait, group) / 1e9).sum()
            - (after.seconds() - run.seconds()) * busy;
    double activeSessions =
        Arrays.stream(SessionState.values()).mapToDouble(state -> run.sum(state.key(group))).sum();
    return Math.max(waited, activeSessions) >= MIN_SHARE * run.seconds()
        || INCIDENTS.stream().anyMatch(incident -> around.count(incident, group) > 0)
        || run.max(Signal.BROKER_OFFLINE.key()).orElse(0) > 0;
  }

  /** A write that is still open shows its age as the sink's latency. */
  private static boolean inWrites(String group, SeriesSlice run) {
    return run.max(Signal.DB_LATENCY.key(group)).orElse(0) >= MIN_SHARE * run.seconds();
  }
}

package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Computes the rate that every page shows for a recovery. It is the engine's measurement at full
 * speed, without the seconds of any unexplained stall.
 */
public final class SustainedRate {
  private SustainedRate() {}

  static OptionalDouble of(RunView view, RecoveryResult recovery) {
    return of(
        view,
        List.of(recovery),
        Signal.DRAIN_RATE.key(recovery.group()),
        recovery.groupRecovery().sustained().rate());
  }

  /** Returns the rate of all groups together, or empty for a phase that is no recovery. */
  public static OptionalDouble combined(RunView view, PhaseState phase) {
    RecoveryState recovery = phase.recovery();
    if (recovery == null) {
      return OptionalDouble.empty();
    }
    List<RecoveryResult> behind =
        view.recoveries().stream()
            .filter(one -> one.phaseState().equals(phase) && !one.groupRecovery().startedCaughtUp())
            .toList();
    return of(view, behind, Signal.DRAIN_RATE.key(), recovery.combined().rate());
  }

  private static OptionalDouble of(
      RunView view, List<RecoveryResult> groups, String column, OptionalDouble measured) {
    SeriesSlice all = view.rows().withoutStalls();
    for (RecoveryResult one : groups) {
      all = all.between(one.fullSpeedFrom(), one.fullSpeedUntil());
    }
    SeriesSlice draining = all;
    for (RecoveryResult one : groups) {
      draining = view.disturbances().withoutUnexplainedStalls(one.group(), draining);
    }
    OptionalDouble rate = draining.rate(column);
    return measured.isEmpty() || rate.isEmpty() || draining.size() == all.size() ? measured : rate;
  }
}

package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryDelay;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import java.util.OptionalDouble;

/**
 * The correction that makes the model give back a group's time in the drill. What the simulation
 * misses is mostly the start and the end of a recovery, so a larger backlog gets the same seconds
 * and a smaller one a part of them.
 *
 * @param simulatedSeconds the simulation's time for the drill
 * @param drillSeconds the drill's own time, without what faults and stalls cost
 */
record Calibration(double simulatedSeconds, double drillSeconds) {
  static final Calibration NONE = new Calibration(1, 1);

  /** The run and the simulation both advance in ticks, so a difference this small says nothing. */
  private static final double RESOLUTION_SECONDS = 1;

  /**
   * Returns {@link #NONE} for a recovery that was paused or retuned, whose time the model is not
   * meant to give.
   */
  static Calibration of(RunView view, RecoveryResult recovery, double simulatedSeconds) {
    OptionalDouble seconds = undisturbedSeconds(view, recovery);
    if (seconds.isEmpty() || !Double.isFinite(simulatedSeconds) || simulatedSeconds <= 0) {
      return NONE;
    }
    // A group that was still behind needs longer than it had.
    return new Calibration(
        simulatedSeconds,
        recovery.caughtUp()
            ? seconds.getAsDouble()
            : Math.max(simulatedSeconds, seconds.getAsDouble() + RESOLUTION_SECONDS));
  }

  /**
   * Returns the time that a recovery took, or had, without what faults and stalls cost, if that can
   * be told.
   */
  static OptionalDouble undisturbedSeconds(RunView view, RecoveryResult recovery) {
    boolean retuned =
        view.state().orElseThrow().overrides().changes().stream()
            .anyMatch(change -> change.elapsed() >= recovery.phaseState().start());
    return retuned || recovery.mayHaveBeenPaused() || recovery.allGroups().degraded()
        ? OptionalDouble.empty()
        : RecoveryDelay.of(view, recovery).stream()
            .mapToDouble(delay -> recovery.observedSeconds() - delay.seconds())
            .filter(seconds -> seconds > 0)
            .findFirst();
  }

  double correct(double seconds) {
    return seconds + (drillSeconds - simulatedSeconds) * Math.min(1, seconds / simulatedSeconds);
  }

  /**
   * Returns the share by which the simulation missed. That error may grow with the backlog, so it
   * widens the range.
   */
  double misfit() {
    return Math.max(0, Math.abs(drillSeconds - simulatedSeconds) - RESOLUTION_SECONDS)
        / drillSeconds;
  }
}

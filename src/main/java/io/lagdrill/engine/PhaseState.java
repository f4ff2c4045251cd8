package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.engine.protocol.TickSample;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The progress or the result of one phase.
 *
 * @param index its position in the drill file
 * @param start when it began, on the drill's clock
 * @param end when it ended, or the current time while it runs
 * @param clock the seconds that it has run, without pauses and downtime
 * @param timeoutClock the seconds that count towards its timeout, which `resume` resets
 * @param rampingSeconds the seconds for which a ramp or disk protection limited the load
 * @param fromRate the load's rate when the phase began
 * @param heldForDisk the messages that were scheduled but that disk protection held back
 * @param recovery the progress of a recovery phase, or null for any other kind
 */
public record PhaseState(
    int index,
    double start,
    double end,
    double clock,
    double timeoutClock,
    double rampingSeconds,
    double fromRate,
    long produced,
    long shortfall,
    double heldForDisk,
    long peakLag,
    Outcome outcome,
    @Nullable RecoveryState recovery) {

  /** How a phase ended. A phase that the end of the drill cut off stays {@code RUNNING}. */
  public enum Outcome {
    RUNNING,
    DONE,
    TIMED_OUT,
    /** An operator ended it with `ctl skip`. */
    SKIPPED,
    /** A `degrade` guard began the recovery early. */
    DEGRADED
  }

  static PhaseState begin(int index, double at, double fromRate, @Nullable RecoveryState recovery) {
    return new PhaseState(index, at, at, 0, 0, 0, fromRate, 0, 0, 0, 0, Outcome.RUNNING, recovery);
  }

  PhaseState after(TickSample sample, boolean paused, boolean ramped, double diskHeldRate) {
    double ran = paused ? 0 : sample.seconds();
    long lag = peakLag;
    for (TickSample.GroupSample group : sample.groups().values()) {
      lag = Math.max(lag, requireNonNullElse(group.lag(), 0L));
    }
    return new PhaseState(
        index,
        start,
        sample.elapsed(),
        clock + ran,
        timeoutClock + (ramped && recovery == null ? 0 : ran),
        rampingSeconds + (ramped ? ran : 0),
        fromRate,
        produced + sample.load().acknowledged(),
        shortfall + sample.load().shortfall(),
        heldForDisk + diskHeldRate * ran,
        lag,
        outcome,
        recovery);
  }

  /** Returns this state with its peak lag raised to at least {@code lag}. */
  PhaseState withPeakLag(long lag) {
    return copy(timeoutClock, Math.max(peakLag, lag), outcome, recovery);
  }

  PhaseState withOutcome(Outcome other) {
    return copy(timeoutClock, peakLag, other, recovery);
  }

  /** Applies a change to the recovery, if this is a recovery phase. */
  PhaseState mapRecovery(UnaryOperator<RecoveryState> change) {
    return recovery == null ? this : copy(timeoutClock, peakLag, outcome, change.apply(recovery));
  }

  /** Returns this state for a resume: the phase runs again, and its timeout starts anew. */
  PhaseState reopened() {
    return copy(0, peakLag, Outcome.RUNNING, recovery);
  }

  private PhaseState copy(
      double newWaited, long newPeakLag, Outcome newOutcome, @Nullable RecoveryState newRecovery) {
    return new PhaseState(
        index,
        start,
        end,
        clock,
        newWaited,
        rampingSeconds,
        fromRate,
        produced,
        shortfall,
        heldForDisk,
        newPeakLag,
        newOutcome,
        newRecovery);
  }
}

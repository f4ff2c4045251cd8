package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.engine.protocol.TickSample;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one phase went, or is going.
 *
 * @param index its position in the drill file
 * @param start on the drill's clock
 * @param end on the drill's clock; while it runs, now
 * @param clock seconds that it has run, pauses and gaps left out
 * @param waited the part of those that counts towards its timeout, which `resume` renews
 * @param ramping the part of those for which a ramp, or disk protection, held the load down
 * @param fromRate the load that it took over
 * @param heldForDisk messages that were due, and that disk protection did not let be sent
 * @param recovery null for any other kind of phase
 */
public record PhaseState(
    int index,
    double start,
    double end,
    double clock,
    double waited,
    double ramping,
    double fromRate,
    long produced,
    long shortfall,
    double heldForDisk,
    long peakLag,
    Outcome outcome,
    @Nullable RecoveryState recovery) {

  /** How a phase ended. One that the drill's end cut off stays {@code RUNNING}. */
  public enum Outcome {
    RUNNING,
    DONE,
    TIMED_OUT,
    /** By `ctl skip`. */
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
        waited + (ramped && recovery == null ? 0 : ran),
        ramping + (ramped ? ran : 0),
        fromRate,
        produced + sample.load().acknowledged(),
        shortfall + sample.load().shortfall(),
        heldForDisk + diskHeldRate * ran,
        lag,
        outcome,
        recovery);
  }

  /** With the largest lag that it took over as its peak so far. */
  PhaseState seeing(long lag) {
    return new PhaseState(
        index,
        start,
        end,
        clock,
        waited,
        ramping,
        fromRate,
        produced,
        shortfall,
        heldForDisk,
        Math.max(peakLag, lag),
        outcome,
        recovery);
  }

  PhaseState with(Outcome other) {
    return new PhaseState(
        index,
        start,
        end,
        clock,
        waited,
        ramping,
        fromRate,
        produced,
        shortfall,
        heldForDisk,
        peakLag,
        other,
        recovery);
  }

  PhaseState change(UnaryOperator<RecoveryState> change) {
    return recovery == null
        ? this
        : new PhaseState(
            index,
            start,
            end,
            clock,
            waited,
            ramping,
            fromRate,
            produced,
            shortfall,
            heldForDisk,
            peakLag,
            outcome,
            change.apply(recovery));
  }

  PhaseState reopened() {
    return new PhaseState(
        index,
        start,
        end,
        clock,
        0,
        ramping,
        fromRate,
        produced,
        shortfall,
        heldForDisk,
        peakLag,
        Outcome.RUNNING,
        recovery);
  }
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.protocol.Sample;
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
public record PhaseRecord(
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
    @Nullable RecoveryRecord recovery) {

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

  static PhaseRecord begin(
      int index, double at, double fromRate, @Nullable RecoveryRecord recovery) {
    return new PhaseRecord(index, at, at, 0, 0, 0, fromRate, 0, 0, 0, 0, Outcome.RUNNING, recovery);
  }

  PhaseRecord after(Sample sample, boolean paused, boolean ramped, double diskHeldRate) {
    double ran = paused ? 0 : sample.seconds();
    long lag = peakLag;
    for (Sample.Draining group : sample.groups().values()) {
      lag = Math.max(lag, requireNonNullElse(group.lag(), 0L));
    }
    return new PhaseRecord(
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
  PhaseRecord seeing(long lag) {
    return new PhaseRecord(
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

  PhaseRecord with(Outcome other) {
    return new PhaseRecord(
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

  PhaseRecord change(UnaryOperator<RecoveryRecord> change) {
    return recovery == null
        ? this
        : new PhaseRecord(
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

  PhaseRecord reopened() {
    return new PhaseRecord(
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

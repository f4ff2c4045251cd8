package io.lagdrill.journal.format;

import static io.lagdrill.journal.format.Conversions.mapValues;

import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.LowLagHistory;
import io.lagdrill.engine.PeakRateEstimate;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.ThroughputWindow;

/** Converts the state of a phase to and from its stored form. Nothing is left out. */
final class PhaseMapper {
  private static final EnumWords<PhaseState.Outcome> OUTCOMES =
      new EnumWords<>(
          "phase outcome",
          PhaseState.Outcome.values(),
          outcome ->
              switch (outcome) {
                case RUNNING -> "RUNNING";
                case DONE -> "DONE";
                case TIMED_OUT -> "TIMED_OUT";
                case SKIPPED -> "SKIPPED";
                case DEGRADED -> "DEGRADED";
              });

  private PhaseMapper() {}

  static StoredPhase toStored(PhaseState phase) {
    RecoveryState recovery = phase.recovery();
    return new StoredPhase(
        phase.index(),
        phase.start(),
        phase.end(),
        phase.clock(),
        phase.timeoutClock(),
        phase.rampingSeconds(),
        phase.fromRate(),
        phase.produced(),
        phase.shortfall(),
        phase.heldForDisk(),
        phase.peakLag(),
        OUTCOMES.word(phase.outcome()),
        recovery == null ? null : toStored(recovery));
  }

  private static StoredPhase.Recovery toStored(RecoveryState recovery) {
    return new StoredPhase.Recovery(
        mapValues(recovery.groups(), PhaseMapper::toStored),
        toStored(recovery.combined()),
        recovery.degraded(),
        recovery.disturbedBy(),
        recovery.scheduledMessages());
  }

  private static StoredPhase.Group toStored(GroupRecovery group) {
    PeakRateEstimate peak = group.peak();
    return new StoredPhase.Group(
        group.startLag(),
        group.peakLag(),
        group.startedCaughtUp(),
        group.joiningSeconds(),
        group.rampingSeconds(),
        group.lagUnknownSeconds(),
        toStored(group.sustained()),
        new StoredPhase.Peak(
            peak.rate(), toStored(peak.window()), peak.capped(), peak.uncappedRate()),
        group.steps().stream().map(PhaseMapper::toStored).toList(),
        new StoredPhase.CaughtUp(group.caughtUpWindow().since(), group.caughtUpWindow().lags()),
        group.seconds());
  }

  private static StoredPhase.Step toStored(GroupRecovery.TakenStep step) {
    return new StoredPhase.Step(step.index(), step.elapsed(), step.lag(), step.cap());
  }

  private static StoredPhase.Window toStored(ThroughputWindow window) {
    return new StoredPhase.Window(window.seconds(), window.messages());
  }

  static PhaseState fromStored(StoredPhase phase) {
    StoredPhase.Recovery recovery = phase.recovery();
    return new PhaseState(
        phase.index(),
        phase.start(),
        phase.end(),
        phase.clock(),
        phase.waited(),
        phase.ramping(),
        phase.fromRate(),
        phase.produced(),
        phase.shortfall(),
        phase.heldForDisk(),
        phase.peakLag(),
        OUTCOMES.constant(phase.outcome()),
        recovery == null ? null : fromStored(recovery));
  }

  private static RecoveryState fromStored(StoredPhase.Recovery recovery) {
    return new RecoveryState(
        mapValues(recovery.groups(), PhaseMapper::fromStored),
        fromStored(recovery.together()),
        recovery.degraded(),
        recovery.disturbedBy(),
        recovery.due());
  }

  private static GroupRecovery fromStored(StoredPhase.Group group) {
    StoredPhase.Peak peak = group.peak();
    return new GroupRecovery(
        group.startLag(),
        group.peakLag(),
        group.startedInside(),
        group.joining(),
        group.ramping(),
        group.unseen(),
        fromStored(group.sustained()),
        new PeakRateEstimate(peak.rate(), fromStored(peak.window()), peak.held(), peak.free()),
        group.steps().stream().map(PhaseMapper::fromStored).toList(),
        new LowLagHistory(group.caughtUp().since(), group.caughtUp().lags()),
        group.seconds());
  }

  private static GroupRecovery.TakenStep fromStored(StoredPhase.Step step) {
    return new GroupRecovery.TakenStep(step.index(), step.elapsed(), step.lag(), step.cap());
  }

  private static ThroughputWindow fromStored(StoredPhase.Window window) {
    return new ThroughputWindow(window.seconds(), window.messages());
  }
}

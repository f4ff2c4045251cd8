package io.lagdrill.analysis.run;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * The result of one recovery phase for one group.
 *
 * @param allGroups the state of the same recovery for all groups together
 * @param exempt whether `degrade` exempted the group from the budget
 * @param stalledSeconds the seconds of the phase for which lagdrill's own process was stalled
 */
public record RecoveryResult(
    String group,
    Phase.Recovery phase,
    PhaseState phaseState,
    RecoveryState allGroups,
    boolean exempt,
    double stalledSeconds) {
  /** A lag that could not be read for at most this long is assumed not to have changed. */
  private static final double MAX_UNREAD_SECONDS = 3;

  /** A reason why a group that seems to have missed its budget may not have. */
  public enum Doubt {
    /** The group may have caught up while its lag could not be read. */
    LAG_UNREAD,
    /** A stall of lagdrill's own process may account for the excess. */
    STALL
  }

  public GroupRecovery groupRecovery() {
    return allGroups.group(group);
  }

  public double budgetSeconds() {
    return Seconds.of(phase.budget());
  }

  public boolean caughtUp() {
    return groupRecovery().caughtUp();
  }

  /** Returns the seconds that the group took to catch up, or that it had when the phase ended. */
  public double seconds() {
    return requireNonNullElse(groupRecovery().seconds(), phaseState.end() - phaseState.start());
  }

  /** Returns whether the group was still recovering in the second that ends at a time. */
  public boolean covers(double elapsed) {
    return elapsed > phaseState.start() + 0.001
        && elapsed <= phaseState.start() + seconds() + 0.001;
  }

  public long startLag() {
    return requireNonNullElse(groupRecovery().startLag(), 0L);
  }

  /** Returns the lag at the start, or empty if it was never read. */
  public OptionalDouble knownStartLag() {
    return groupRecovery().startLag() == null
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) startLag());
  }

  /** Returns the time at which the group had joined and ramped up. */
  public double fullSpeedFrom() {
    return phaseState.start() + groupRecovery().joiningSeconds() + groupRecovery().rampingSeconds();
  }

  /** Returns the time of the group's first step, or else the end of its recovery. */
  public double fullSpeedUntil() {
    List<GroupRecovery.TakenStep> steps = groupRecovery().steps();
    return steps.isEmpty() ? phaseState.start() + seconds() : steps.getFirst().elapsed();
  }

  /** Returns whether the drill itself may have paused the group, so that its time says nothing. */
  public boolean mayHaveBeenPaused() {
    return allGroups.disturbedBy() != null || exempt;
  }

  /** Returns whether the group is known to have missed the budget. */
  public boolean missed() {
    return !exempt
        && allGroups.disturbedBy() == null
        && (minSeconds() > budgetSeconds() || (timedOut() && doubt().isEmpty()));
  }

  private boolean timedOut() {
    return !caughtUp() && phaseState.outcome() == PhaseState.Outcome.TIMED_OUT;
  }

  /** Returns a lower bound on the time, without stalls of lagdrill and seconds of unknown lag. */
  public double minSeconds() {
    // After a stall, the consumers take up to a tick to get back to full speed.
    return seconds()
        - (stalledSeconds > 0 ? stalledSeconds + 1 : 0)
        - groupRecovery().lagUnknownSeconds();
  }

  /**
   * Returns why a late or unfinished recovery may not be the group's fault, if there is a reason.
   */
  public Optional<Doubt> doubt() {
    if (minSeconds() > budgetSeconds() || (!timedOut() && seconds() <= budgetSeconds())) {
      return Optional.empty();
    }
    if (groupRecovery().lagUnknownSeconds() > (timedOut() ? MAX_UNREAD_SECONDS : 0)) {
      return Optional.of(Doubt.LAG_UNREAD);
    }
    return stalledSeconds > 0 ? Optional.of(Doubt.STALL) : Optional.empty();
  }

  /** Returns the recovery time, or for how long a group that never caught up was seen behind. */
  public double observedSeconds() {
    return caughtUp() ? seconds() : seconds() - groupRecovery().lagUnknownSeconds();
  }

  /** Orders by time, with a group that never caught up after all that did. */
  public static Comparator<RecoveryResult> bySlowness() {
    return Comparator.comparing((RecoveryResult recovery) -> !recovery.caughtUp())
        .thenComparingDouble(RecoveryResult::seconds);
  }
}

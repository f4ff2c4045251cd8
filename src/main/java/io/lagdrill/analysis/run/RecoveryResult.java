package io.lagdrill.analysis.run;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * One group's way through one recovery phase.
 *
 * @param allGroups the recovery of all groups that it was part of
 * @param exempt whether `degrade` freed it from the budget
 * @param stalled seconds of its phase for which lagdrill's own process stood still
 */
public record RecoveryResult(
    String group,
    Phase.Recovery phase,
    PhaseState record,
    RecoveryState allGroups,
    boolean exempt,
    double stalled) {
  /** A lag that has been unread for no longer than this is taken to be as it was. */
  private static final double UNREAD_SECONDS = 3;

  public GroupRecovery groupRecovery() {
    return allGroups.group(group);
  }

  public double budget() {
    return Seconds.of(phase.budget());
  }

  public boolean caughtUp() {
    return groupRecovery().caughtUp();
  }

  /** Its time if it caught up, and otherwise how long it had been trying. */
  public double spent() {
    return requireNonNullElse(groupRecovery().seconds(), record.end() - record.start());
  }

  /** Whether a second that ends at a time lay between its start and its catching up. */
  boolean covers(double elapsed) {
    return elapsed > record.start() + 0.001 && elapsed <= record.start() + spent() + 0.001;
  }

  public long startLag() {
    return requireNonNullElse(groupRecovery().startLag(), 0L);
  }

  /** The same, unless its lag was never read. */
  public OptionalDouble knownStartLag() {
    return groupRecovery().startLag() == null
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) startLag());
  }

  public OptionalDouble rate() {
    return groupRecovery().sustained().rate();
  }

  /** Whether it is known to have missed the budget. */
  public boolean missed() {
    return !exempt
        && allGroups.disturbedBy() == null
        && (leastSpent() > budget() || (gaveUp() && doubt().isEmpty()));
  }

  private boolean gaveUp() {
    return !caughtUp() && record.outcome() == PhaseState.Outcome.TIMED_OUT;
  }

  /** Its time, less what was lagdrill's own doing or went unobserved. */
  public double leastSpent() {
    // After a stall, the consumers take up to a tick to find their pace again.
    return spent() - (stalled > 0 ? stalled + 1 : 0) - groupRecovery().unseen();
  }

  /** Why a time that is over the budget, or has no end, may not be the group's own. */
  public Optional<String> doubt() {
    if (leastSpent() > budget() || (!gaveUp() && spent() <= budget())) {
      return Optional.empty();
    }
    if (groupRecovery().unseen() > (gaveUp() ? UNREAD_SECONDS : 0)) {
      return Optional.of(
          "the lag of %s could not be read for %s, in which it may have caught up"
              .formatted(group, HumanFormat.seconds(Math.rint(groupRecovery().unseen()))));
    }
    return stalled > 0
        ? Optional.of(
            "%s %s %s, but lagdrill itself stood still for %s of that"
                .formatted(
                    group,
                    caughtUp() ? "took" : "was still behind after",
                    HumanFormat.seconds(spent()),
                    HumanFormat.seconds(stalled)))
        : Optional.empty();
  }

  /** Such as "4.2s" or "still behind after 2m". */
  public String outcome() {
    if (caughtUp()) {
      return HumanFormat.seconds(spent());
    }
    return "still behind after " + HumanFormat.seconds(spent() - groupRecovery().unseen());
  }

  /** Puts one that never caught up after all that did. */
  public static Comparator<RecoveryResult> bySlowness() {
    return Comparator.comparing((RecoveryResult recovery) -> !recovery.caughtUp())
        .thenComparingDouble(RecoveryResult::spent);
  }
}

package io.lagdrill.analysis;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Phase;
import io.lagdrill.engine.Landing;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * One group's way through one recovery phase.
 *
 * @param whole the recovery of all groups that it was part of
 * @param exempt whether `degrade` freed it from the budget
 * @param stalled seconds of its phase for which lagdrill's own process stood still
 */
public record Recovery(
    String group,
    Phase.Recovery phase,
    PhaseRecord record,
    RecoveryRecord whole,
    boolean exempt,
    double stalled) {
  /** A lag that has been unread for no longer than this is taken to be as it was. */
  private static final double UNREAD_SECONDS = 3;

  public Landing landing() {
    return whole.group(group);
  }

  public double budget() {
    return Seconds.of(phase.budget());
  }

  public boolean caughtUp() {
    return landing().caughtUp();
  }

  /** Its time if it caught up, and otherwise how long it had been trying. */
  public double spent() {
    return requireNonNullElse(landing().seconds(), record.end() - record.start());
  }

  /** Whether a second that ends at a time lay between its start and its catching up. */
  boolean covers(double elapsed) {
    return elapsed > record.start() + 0.001 && elapsed <= record.start() + spent() + 0.001;
  }

  public long startLag() {
    return requireNonNullElse(landing().startLag(), 0L);
  }

  /** The same, unless its lag was never read. */
  public OptionalDouble knownStartLag() {
    return landing().startLag() == null
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) startLag());
  }

  public OptionalDouble rate() {
    return landing().sustained().rate();
  }

  /** Whether it is known to have missed the budget. */
  public boolean missed() {
    return !exempt
        && whole.disturbedBy() == null
        && (leastSpent() > budget() || (gaveUp() && doubt().isEmpty()));
  }

  private boolean gaveUp() {
    return !caughtUp() && record.outcome() == PhaseRecord.Outcome.TIMED_OUT;
  }

  /** Its time, less what was lagdrill's own doing or went unobserved. */
  double leastSpent() {
    // After a stall, the consumers take up to a tick to find their pace again.
    return spent() - (stalled > 0 ? stalled + 1 : 0) - landing().unseen();
  }

  /** Why a time that is over the budget, or has no end, may not be the group's own. */
  Optional<String> doubt() {
    if (leastSpent() > budget() || (!gaveUp() && spent() <= budget())) {
      return Optional.empty();
    }
    if (landing().unseen() > (gaveUp() ? UNREAD_SECONDS : 0)) {
      return Optional.of(
          "the lag of %s could not be read for %s, in which it may have caught up"
              .formatted(group, Human.seconds(Math.rint(landing().unseen()))));
    }
    return stalled > 0
        ? Optional.of(
            "%s %s %s, but lagdrill itself stood still for %s of that"
                .formatted(
                    group,
                    caughtUp() ? "took" : "was still behind after",
                    Human.seconds(spent()),
                    Human.seconds(stalled)))
        : Optional.empty();
  }

  /** Such as "4.2s" or "still behind after 2m". */
  public String outcome() {
    if (caughtUp()) {
      return Human.seconds(spent());
    }
    return "still behind after " + Human.seconds(spent() - landing().unseen());
  }

  /** Puts one that never caught up after all that did. */
  static Comparator<Recovery> bySlowness() {
    return Comparator.comparing((Recovery recovery) -> !recovery.caughtUp())
        .thenComparingDouble(Recovery::spent);
  }
}

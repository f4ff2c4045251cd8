package io.lagdrill.analysis;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Phase;
import io.lagdrill.engine.Landing;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
import java.util.Comparator;
import java.util.OptionalDouble;

/**
 * One group's way through one recovery phase.
 *
 * @param whole the recovery of all groups that it was part of
 * @param exempt whether `degrade` freed it from the budget
 */
public record Recovery(
    String group, Phase.Recovery phase, PhaseRecord record, RecoveryRecord whole, boolean exempt) {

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

  public OptionalDouble rate() {
    return landing().sustained().rate();
  }

  /** Whether it is known to have missed the budget. */
  public boolean missed() {
    boolean gaveUp = !caughtUp() && record.outcome() == PhaseRecord.Outcome.TIMED_OUT;
    return !exempt && whole.disturbedBy() == null && (gaveUp || spent() > budget());
  }

  /** Such as "4.2s" or "still behind after 2m". */
  public String outcome() {
    return (caughtUp() ? "" : "still behind after ") + Human.seconds(spent());
  }

  /** Puts one that never caught up after all that did. */
  static Comparator<Recovery> bySlowness() {
    return Comparator.comparing((Recovery recovery) -> !recovery.caughtUp())
        .thenComparingDouble(Recovery::spent);
  }
}

package io.lagdrill.analysis.verdict;

import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of comparing one requirement with what the run showed.
 *
 * @param observed the observed figure in base units, or null if it is unknown or not a number
 * @param result a pass, a fail or inconclusive
 * @param skipped whether the drill cannot check this by design, which does not affect the verdict
 */
public record Check(
    Subject subject,
    @Nullable Double observed,
    CheckObservation observation,
    Verdict result,
    boolean skipped) {
  /** What a check requires. */
  public sealed interface Subject {}

  /** Every group must catch up within the budget of a recovery phase. */
  public record Budget(Phase.Recovery phase) implements Subject {}

  /** A canary must stay within its limit during every recovery. */
  public record CanaryLimit(String canary, double seconds) implements Subject {}

  /** A search must find a safe rate that is no lower than normal traffic. */
  public record SafeRateFound() implements Subject {}

  /** An entry of the drill file's {@code expect} must hold. */
  public record Expected(Expectation expectation) implements Subject {}

  /** The audit must have no findings. */
  public record CleanAudit() implements Subject {}

  /** External groups must have added one row for each message. */
  public record RowCount() implements Subject {}

  /** Some groups would need an audit, but write no rows that it could compare. */
  public record UnauditedGroups(List<String> groups) implements Subject {}

  static Check of(
      Subject subject, @Nullable Double observed, CheckObservation observation, boolean holds) {
    return new Check(subject, observed, observation, holds ? Verdict.PASS : Verdict.FAIL, false);
  }

  static Check undecided(Subject subject, CheckObservation why) {
    return new Check(subject, null, why, Verdict.INCONCLUSIVE, false);
  }

  static Check skipped(Subject subject, CheckObservation why) {
    return new Check(subject, null, why, Verdict.INCONCLUSIVE, true);
  }

  /** Returns whether the check applies to the run, but neither passed nor failed. */
  public boolean isUndecided() {
    return result == Verdict.INCONCLUSIVE && !skipped;
  }

  /** Returns the word that the reports use for the result. */
  public String key() {
    return skipped ? "skipped" : result.key();
  }
}

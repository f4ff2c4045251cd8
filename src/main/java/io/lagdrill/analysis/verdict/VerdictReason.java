package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.PhaseState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A fact that decides a run's verdict, or that is reported with it. */
public sealed interface VerdictReason {
  /** The audit has findings. */
  record AuditFailed(Check audit) implements VerdictReason {}

  /** The journal has no ending, because the run was killed or is still going. */
  record Unfinished() implements VerdictReason {}

  /** The drill was aborted or interrupted, broke, or timed out. */
  record EndedEarly(DrillEnding ending) implements VerdictReason {}

  /** A group missed the budget of a recovery. */
  record BudgetMissed(RecoveryResult recovery) implements VerdictReason {}

  /**
   * Injected faults delayed a recovery that missed its budget.
   *
   * @param worst the fault that cost the most
   * @param explainsMiss whether the group would have caught up in time without them
   */
  record FaultDelay(double seconds, FaultCost worst, double worstSeconds, boolean explainsMiss)
      implements VerdictReason {}

  /** A recovery that missed its budget stood still for a time, and the run shows no reason. */
  record UnexplainedDelay(double seconds) implements VerdictReason {}

  /** A canary broke its limit during a recovery. */
  record CanaryOverLimit(CanaryResult canary) implements VerdictReason {}

  /**
   * A search for the safe rate passed, failed or could not decide. The audit is empty unless it
   * passed.
   */
  record Searched(Check check, List<AuditResult.Coverage> audit) implements VerdictReason {}

  /** An expectation does not hold. */
  record ExpectationFailed(Check check) implements VerdictReason {}

  /** A check neither passed nor failed. */
  record Undecided(Check check) implements VerdictReason {}

  /** A backlog phase timed out, was skipped or was cut short before it reached its target. */
  record BacklogNotReached(Phase phase, PhaseState.Outcome outcome, long peakLag)
      implements VerdictReason {}

  /** A fault could not be injected. If the failure is null, its phase ended before it was due. */
  record FaultNotInjected(Fault fault, @Nullable String failure) implements VerdictReason {}

  /** A smoke run finished. */
  record SmokePassed(List<AuditResult.Coverage> audit) implements VerdictReason {}

  /** Every check passed. The slowest recovery is null for a drill that has none. */
  record Passed(@Nullable RecoveryResult slowest, List<AuditResult.Coverage> audit)
      implements VerdictReason {}

  /** The database rejected messages. The failure is the most common one of the worst group. */
  record Rejected(AuditResult.WorstGroup worst, @Nullable String failure)
      implements VerdictReason {}

  /** Statements ran without changing a row. */
  record Unchanged(AuditResult.WorstGroup worst) implements VerdictReason {}

  /** It is not known whether the statements of a group's `sql` sink changed any rows. */
  record Uncounted(String group) implements VerdictReason {}

  /** A phase sent much less than its load. */
  record Shortfall(LoadShortfall load) implements VerdictReason {}

  /** More phases fell short of their load than the verdict lists. */
  record MoreShortfalls(int phases) implements VerdictReason {}

  /** lagdrill's own process was stalled. */
  record Stalled(double seconds) implements VerdictReason {}
}

package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.capacity.SafeRate;
import io.lagdrill.analysis.risk.MissingEvidence;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.drill.Threshold;
import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchStep;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link Check} found, or why it could not be decided. */
public sealed interface CheckObservation {
  /** The observations that carry no figures. */
  enum Simple implements CheckObservation {
    NO_SAMPLES,
    NO_RECOVERY,
    RECOVERY_RATE_UNKNOWN,
    RISK_ABSENT,
    RISK_NEEDS_RECOVERY,
    PHASE_NOT_STARTED,
    ALL_GROUPS_EXEMPT,
    BACKLOG_TOO_SMALL,
    AUDIT_NOT_RUN,
    NOTHING_TO_AUDIT,
    SEARCH_UNFINISHED
  }

  /**
   * A figure was compared with a threshold.
   *
   * @param relative whether the drill file gives the threshold as a share of a capacity
   */
  record Value(double value, Threshold threshold, boolean relative) implements CheckObservation {}

  /** A threshold was broken only in seconds that a stall of lagdrill affected. */
  record OnlyDuringStall(Value value) implements CheckObservation {}

  /** The run shows a risk that the drill file expects to be absent. */
  record RiskRaised(Risk risk) implements CheckObservation {}

  /** The run has no evidence for or against a risk. */
  record RiskUnchecked(MissingEvidence missing) implements CheckObservation {}

  /** This recovery was the slowest of those that a budget applies to. */
  record SlowestRecovery(RecoveryResult recovery) implements CheckObservation {}

  /** A canary made requests during a recovery. */
  record CanaryLatency(CanaryResult canary) implements CheckObservation {}

  /** A search confirmed a rate. */
  record SafeRateAnswer(SafeRate answer) implements CheckObservation {}

  /**
   * A search ended without a rate.
   *
   * @param canary whether what limited it is a canary, and not a guard
   * @param liveTraffic whether its lowest rate was that of the live traffic
   */
  record NoSafeRate(SearchResult result, SearchStep last, boolean canary, boolean liveTraffic)
      implements CheckObservation {}

  /** A group never caught up, so its recovery has no time. */
  record StillBehind(RecoveryResult recovery) implements CheckObservation {}

  /** The lower and upper bounds of a recovery time lie on different sides of a threshold. */
  record UncertainTime(RecoveryResult recovery) implements CheckObservation {}

  /** A recovery seems to have missed its budget, but may not have. */
  record DoubtfulMiss(RecoveryResult recovery, RecoveryResult.Doubt doubt)
      implements CheckObservation {}

  /** An intervention, such as a pause or a resume, invalidated a recovery time. */
  record Disturbed(String by) implements CheckObservation {}

  /** Too little live traffic was sent during a recovery to test it as planned. */
  record TooLittleTraffic(long sent, double due) implements CheckObservation {}

  /** The audit found lost, duplicated, reordered or corrupt messages in these groups. */
  record AuditFindings(List<AuditResult.Audited> groups) implements CheckObservation {}

  /** The audit stopped with a failure, or covered no group if that is null. */
  record AuditIncomplete(@Nullable String failure) implements CheckObservation {}

  /** The audit has no findings for these groups. */
  record AuditClean(AuditResult.Coverage coverage) implements CheckObservation {}
}

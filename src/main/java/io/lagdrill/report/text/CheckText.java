package io.lagdrill.report.text;

import static io.lagdrill.core.unit.HumanFormat.count;
import static io.lagdrill.core.unit.HumanFormat.seconds;
import static io.lagdrill.core.unit.HumanFormat.wholeSeconds;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.CheckObservation;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Expectation;
import java.util.List;

/** Puts into words what a check expected and what it observed. */
public final class CheckText {

  private CheckText() {}

  public static String expected(Check check) {
    return subject(check.subject());
  }

  /** Returns what the run showed, or why the check could not be decided. */
  public static String observed(Check check) {
    return observation(check.observation());
  }

  private static String observation(CheckObservation observation) {
    return switch (observation) {
      case CheckObservation.Simple it -> simple(it);
      case CheckObservation.Value it -> value(it);
      case CheckObservation.OnlyDuringStall it -> onlyDuringStall(it);
      case CheckObservation.RiskRaised it -> RiskText.evidence(it.risk());
      case CheckObservation.RiskUnchecked it -> RiskText.missing(it.missing());
      case CheckObservation.SlowestRecovery it ->
          time(it.recovery()) + " (" + it.recovery().group() + ")";
      case CheckObservation.CanaryLatency it -> HarmText.observed(it.canary());
      case CheckObservation.SafeRateAnswer it -> SafeRateText.headline(it.answer());
      case CheckObservation.NoSafeRate it -> SafeRateText.noAnswer(it);
      case CheckObservation.StillBehind it -> time(it.recovery());
      case CheckObservation.UncertainTime it -> uncertainTime(it.recovery());
      case CheckObservation.DoubtfulMiss it -> doubtfulMiss(it);
      case CheckObservation.Disturbed it -> "the recovery was disturbed by " + it.by();
      case CheckObservation.TooLittleTraffic it -> tooLittleTraffic(it);
      case CheckObservation.AuditFindings it -> AuditText.findings(it.groups());
      case CheckObservation.AuditIncomplete it -> AuditText.incomplete(it.failure());
      case CheckObservation.AuditClean it -> AuditText.clean(it.coverage());
    };
  }

  private static String subject(Check.Subject subject) {
    return switch (subject) {
      case Check.Budget it ->
          it.phase().name() + " within " + HumanFormat.duration(it.phase().budget());
      case Check.Expected it -> expectation(it.expectation());
      case Check.CanaryLimit it ->
          "the canary %s within %s".formatted(it.canary(), seconds(it.seconds()));
      case Check.SafeRateFound _ -> "a safe drain rate";
      case Check.CleanAudit _ -> "a clean audit";
      case Check.RowCount _ -> "a matching row count";
      case Check.UnauditedGroups it -> "an audit of " + AuditText.names(it.groups());
    };
  }

  private static String expectation(Expectation expectation) {
    List<String> during = expectation.during();
    return expectation.that().text()
        + (during.isEmpty() ? "" : " during " + String.join(", ", during));
  }

  private static String simple(CheckObservation.Simple observation) {
    return switch (observation) {
      case NO_SAMPLES -> "no samples";
      case NO_RECOVERY -> "no recovery";
      case RECOVERY_RATE_UNKNOWN ->
          "the rate is unknown, because the groups did not all drain at full speed for 3s";
      case RISK_ABSENT -> "absent";
      case RISK_NEEDS_RECOVERY -> "only a recovery phase can show this risk";
      case PHASE_NOT_STARTED -> "the phase never began";
      case ALL_GROUPS_EXEMPT -> "every group was exempt from the budget";
      case BACKLOG_TOO_SMALL -> "the backlog was so small that it already counted as caught up";
      case SEARCH_UNFINISHED ->
          "the search was skipped, stopped or timed out before it had an answer";
      case AUDIT_NOT_RUN -> "the run has not been audited";
      case NOTHING_TO_AUDIT -> "not audited: there are no rows to compare";
    };
  }

  private static String value(CheckObservation.Value it) {
    Dimension unit = it.threshold().dimension();
    return unit.format(it.value())
        + (it.relative() ? " against " + unit.format(it.threshold().limit()) : "");
  }

  private static String onlyDuringStall(CheckObservation.OnlyDuringStall it) {
    return value(it.value()) + ", but only when lagdrill itself had stood still";
  }

  private static String time(RecoveryResult recovery) {
    return (recovery.caughtUp() ? "" : "still behind after ") + seconds(recovery.observedSeconds());
  }

  private static String uncertainTime(RecoveryResult recovery) {
    return time(recovery)
        + (recovery.stalledSeconds() > 0 ? ", with a stall of lagdrill itself" : "");
  }

  private static String doubtfulMiss(CheckObservation.DoubtfulMiss it) {
    RecoveryResult recovery = it.recovery();
    return switch (it.doubt()) {
      case LAG_UNREAD ->
          "the lag of %s could not be read for %s, in which it may have caught up"
              .formatted(
                  recovery.group(), wholeSeconds(recovery.groupRecovery().lagUnknownSeconds()));
      case STALL ->
          "%s %s %s, but %s of that"
              .formatted(
                  recovery.group(),
                  recovery.caughtUp() ? "took" : "was still behind after",
                  seconds(recovery.seconds()),
                  VerdictText.stall(recovery.stalledSeconds()));
    };
  }

  private static String tooLittleTraffic(CheckObservation.TooLittleTraffic it) {
    return "live traffic fell short, with %s of %s messages sent"
        .formatted(count((double) it.sent()), count(it.due()));
  }
}

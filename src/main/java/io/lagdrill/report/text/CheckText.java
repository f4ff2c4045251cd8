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
import java.util.function.Function;

/** Puts into words what a check expected and what it observed. */
public final class CheckText {
  private static final Function<Check.Subject, String> SUBJECT =
      new TypeSwitch<Check.Subject, String>(Check.Subject.class)
          .on(
              Check.Budget.class,
              it -> it.phase().name() + " within " + HumanFormat.duration(it.phase().budget()))
          .on(Check.Expected.class, it -> expectation(it.expectation()))
          .on(
              Check.CanaryLimit.class,
              it -> "the canary %s within %s".formatted(it.canary(), seconds(it.seconds())))
          .on(Check.SafeRateFound.class, it -> "a safe drain rate")
          .on(Check.CleanAudit.class, it -> "a clean audit")
          .on(Check.RowCount.class, it -> "a matching row count")
          .on(Check.UnauditedGroups.class, it -> "an audit of " + AuditText.names(it.groups()))
          .build();

  private static final Function<CheckObservation, String> OBSERVATION =
      new TypeSwitch<CheckObservation, String>(CheckObservation.class)
          .on(CheckObservation.Simple.class, CheckText::simple)
          .on(CheckObservation.Value.class, CheckText::value)
          .on(CheckObservation.OnlyDuringStall.class, CheckText::onlyDuringStall)
          .on(CheckObservation.RiskRaised.class, it -> RiskText.evidence(it.risk()))
          .on(CheckObservation.RiskUnchecked.class, it -> RiskText.missing(it.missing()))
          .on(
              CheckObservation.SlowestRecovery.class,
              it -> time(it.recovery()) + " (" + it.recovery().group() + ")")
          .on(CheckObservation.CanaryLatency.class, it -> HarmText.observed(it.canary()))
          .on(CheckObservation.SafeRateAnswer.class, it -> SafeRateText.headline(it.answer()))
          .on(CheckObservation.NoSafeRate.class, SafeRateText::noAnswer)
          .on(CheckObservation.StillBehind.class, it -> time(it.recovery()))
          .on(CheckObservation.UncertainTime.class, it -> uncertainTime(it.recovery()))
          .on(CheckObservation.DoubtfulMiss.class, CheckText::doubtfulMiss)
          .on(CheckObservation.Disturbed.class, it -> "the recovery was disturbed by " + it.by())
          .on(CheckObservation.TooLittleTraffic.class, CheckText::tooLittleTraffic)
          .on(CheckObservation.AuditFindings.class, it -> AuditText.findings(it.groups()))
          .on(CheckObservation.AuditIncomplete.class, it -> AuditText.incomplete(it.failure()))
          .on(CheckObservation.AuditClean.class, it -> AuditText.clean(it.coverage()))
          .build();

  private CheckText() {}

  public static String expected(Check check) {
    return SUBJECT.apply(check.subject());
  }

  /** Returns what the run showed, or why the check could not be decided. */
  public static String observed(Check check) {
    return OBSERVATION.apply(check.observation());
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

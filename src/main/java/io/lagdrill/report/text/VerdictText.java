package io.lagdrill.report.text;

import static io.lagdrill.core.unit.HumanFormat.count;
import static io.lagdrill.core.unit.HumanFormat.seconds;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.LoadShortfall;
import io.lagdrill.analysis.verdict.VerdictReason;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Fault;
import io.lagdrill.engine.DrillEnding;
import java.util.StringJoiner;

/** Puts the reasons for a verdict into words. */
public final class VerdictText {

  private VerdictText() {}

  /** Returns the cause of a run's verdict, followed by the notes that qualify it. */
  public static String reason(Analysis analysis) {
    String cause = of(analysis.cause());
    // The cause may already name the stall, even in the text of an ending that the journal stored.
    boolean namesStall = cause.contains("stood still");
    StringJoiner text = new StringJoiner("; ").add(cause);
    analysis.notes().stream()
        .filter(note -> !(namesStall && note instanceof VerdictReason.Stalled))
        .forEach(note -> text.add(of(note)));
    return text.toString();
  }

  /** Returns one reason as a clause. */
  static String of(VerdictReason reason) {
    return switch (reason) {
      case VerdictReason.AuditFailed it -> AuditText.failure(it.audit());
      case VerdictReason.Unfinished _ -> "the run has not ended: it was killed, or is still going";
      case VerdictReason.EndedEarly it -> endedEarly(it);
      case VerdictReason.BudgetMissed it -> budgetMissed(it.recovery());
      case VerdictReason.FaultDelay it -> faultDelay(it);
      case VerdictReason.UnexplainedDelay it ->
          "it stood still for "
              + HumanFormat.wholeSeconds(it.seconds())
              + ", for no reason that the run shows";
      case VerdictReason.CanaryOverLimit it -> HarmText.overLimit(it.canary());
      case VerdictReason.Searched it ->
          CheckText.observed(it.check())
              + (it.audit().isEmpty() ? "" : "; " + AuditText.claim(it.audit()));
      case VerdictReason.ExpectationFailed it -> expectationFailed(it.check());
      case VerdictReason.Undecided it -> undecided(it.check());
      case VerdictReason.BacklogNotReached it -> backlogNotReached(it);
      case VerdictReason.FaultNotInjected it -> faultNotInjected(it);
      case VerdictReason.SmokePassed it -> smokePassed(it);
      case VerdictReason.Passed it -> passed(it);
      case VerdictReason.Rejected it -> AuditText.rejected(it);
      case VerdictReason.Unchanged it -> AuditText.unchanged(it);
      case VerdictReason.Uncounted it -> AuditText.uncounted(it);
      case VerdictReason.Shortfall it -> shortfall(it.load());
      case VerdictReason.MoreShortfalls it ->
          HumanFormat.countOf(it.phases(), "more phase") + " fell short too";
      case VerdictReason.Stalled it -> stall(it.seconds());
    };
  }

  static String stall(double seconds) {
    return "lagdrill itself stood still for " + seconds(seconds);
  }

  private static String endedEarly(VerdictReason.EndedEarly it) {
    return (it.ending().kind() == DrillEnding.Kind.BROKEN ? "lagdrill failed: " : "")
        + it.ending().reason();
  }

  private static String budgetMissed(RecoveryResult late) {
    return (late.caughtUp()
            ? "%s took %s to catch up, over the budget of %s"
            : "%s was still behind when the recovery timed out after %s; the budget is %s")
        .formatted(late.group(), seconds(late.seconds()), seconds(late.budgetSeconds()));
  }

  private static String faultDelay(VerdictReason.FaultDelay it) {
    String worst = it.worst().kind().key();
    String cost =
        it.worstSeconds() > it.seconds() - 1
            ? "the fault %s cost it about %s".formatted(worst, ReportFormats.seconds(it.seconds()))
            : "faults cost it about %s, of which %s cost %s"
                .formatted(
                    ReportFormats.seconds(it.seconds()),
                    worst,
                    ReportFormats.seconds(it.worstSeconds()));
    return cost + (it.explainsMiss() ? ", which explains the miss" : "");
  }

  private static String expectationFailed(Check check) {
    return "expected %s, and saw %s"
        .formatted(CheckText.expected(check), CheckText.observed(check));
  }

  /** An undecided audit is described by a whole clause, which needs no introduction. */
  private static String undecided(Check check) {
    return check.subject() instanceof Check.CleanAudit
        ? CheckText.observed(check)
        : "the check \"%s\" could not be decided: %s"
            .formatted(CheckText.expected(check), CheckText.observed(check));
  }

  private static String backlogNotReached(VerdictReason.BacklogNotReached it) {
    String how =
        switch (it.outcome()) {
          case TIMED_OUT -> "timed out";
          case SKIPPED -> "was skipped";
          case DEGRADED -> "was cut short by a guard";
          case DONE, RUNNING -> "ended";
        };
    String when =
        it.peakLag() == 0
            ? "before any lag was seen"
            : "at a lag of " + count((double) it.peakLag());
    return "the backlog was never reached: %s %s %s".formatted(it.phase().name(), how, when);
  }

  private static String faultNotInjected(VerdictReason.FaultNotInjected it) {
    Fault fault = it.fault();
    String why =
        it.failure() != null
            ? it.failure()
            : "%s ended within %s".formatted(fault.during(), HumanFormat.duration(fault.after()));
    return "the fault %s never took effect: %s".formatted(fault.kind().key(), why);
  }

  private static String smokePassed(VerdictReason.SmokePassed it) {
    return "smoke run: it finished, and %s; its figures say nothing of production"
        .formatted(AuditText.claim(it.audit()));
  }

  private static String passed(VerdictReason.Passed it) {
    RecoveryResult slowest = it.slowest();
    String drill =
        slowest == null
            ? "every phase ran"
            : "caught up from a lag of %s in %s, within the budget of %s"
                .formatted(
                    count((double) slowest.phaseState().peakLag()),
                    seconds(slowest.seconds()),
                    seconds(slowest.budgetSeconds()));
    return drill + ", and " + AuditText.claim(it.audit());
  }

  private static String shortfall(LoadShortfall load) {
    String cause =
        switch (load.cause()) {
          case GUARD -> ", because a guard held it back";
          case FAULT -> ", because of a fault that the drill injected";
          case DISK_PROTECTION -> ", because disk protection held it back";
          case UNKNOWN -> "";
        };
    return "%s of the load of %s was %s (%s of %s messages)%s"
        .formatted(
            HumanFormat.percent(load.share()),
            load.phase().name(),
            load.neverSent() ? "never sent" : "never sent or not acknowledged in time",
            count(load.missing()),
            count(load.due()),
            cause);
  }
}

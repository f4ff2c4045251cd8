package io.lagdrill.report.text;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Writes the summary that is printed at the end of every run. */
public final class RunSummary {
  private static final int MAX_RISKS = 3;

  private RunSummary() {}

  /** Returns lines of 100 columns at most, with no line break after the last. */
  public static String of(Analysis analysis) {
    RunView view = analysis.view();
    TerminalText text = new TerminalText();
    String caveats =
        analysis.caveats().stream().map(risk -> risk.id().key()).collect(joining(", "));
    text.line(
        analysis.verdict() + (caveats.isEmpty() ? "" : " (" + caveats + ")") + "  ",
        VerdictText.reason(analysis));

    if (view.drill().search().isPresent()) {
      return ofSearch(analysis, text);
    }
    CapacityConclusions.outage(analysis.capacity())
        .ifPresent(answer -> text.gap().line("", answer));
    List<List<String>> groups = new ArrayList<>();
    groups.add(List.of("group", "sink", "backlog", "recovery", "budget", "rate", "audit"));
    view.groups().forEach(name -> groups.add(group(analysis, name)));
    text.gap().table("  ", groups);
    view.recoveries().stream()
        .filter(one -> one.groupRecovery().rampingSeconds() > 0)
        .max(Comparator.comparingDouble(one -> one.groupRecovery().rampingSeconds()))
        .ifPresent(one ->
            text.line(
                "  ",
                "%s was %s for %s, which is included in its recovery time but not in its rate."
                    .formatted(
                        one.group(),
                        ReportFormats.ramping(view),
                        ReportFormats.seconds(one.groupRecovery().rampingSeconds()))));

    text.gap().table("  ", HarmText.canaryTable(view.harm()));
    text.gap()
        .table(
            "  ",
            analysis.checks().stream()
                .filter(check -> check.result() != Verdict.PASS && !check.skipped())
                .map(check ->
                    List.of(
                        check.result().key(),
                        CheckText.expected(check) + ": " + CheckText.observed(check)))
                .toList());

    CapacityConclusions.limit(analysis.capacity()).ifPresent(limit -> text.gap().line("  ", limit));
    List<Risk> risks = analysis.risks().raised();
    text.gap()
        .table(
            "  ",
            risks.stream()
                .limit(MAX_RISKS)
                .map(risk ->
                    List.of(
                        risk.severity().key() + " risk", risk.id().key(), RiskText.evidence(risk)))
                .toList());
    if (risks.size() > MAX_RISKS) {
      text.line("  ", "and " + (risks.size() - MAX_RISKS) + " more in the report");
    }
    return text.toString();
  }

  private static String ofSearch(Analysis analysis, TerminalText text) {
    SafeRateText answer =
        analysis.safeRate().map(rate -> new SafeRateText(analysis.view(), rate)).orElse(null);
    if (answer == null) {
      return text.gap().table("  ", HarmText.canaryTable(analysis.view().harm())).toString();
    }
    text.gap().table("  ", answer.groupTable());
    text.gap().table("  ", HarmText.canaryTable(analysis.view().harm()));
    text.gap().line("  ", String.join(" ", answer.conclusions()));
    text.gap()
        .line(
            "  ",
            answer.database().map(sentence -> sentence + " ").orElse("") + SafeRateText.SETTINGS);
    return text + "\n\n" + answer.settings() + "\n";
  }

  private static List<String> group(Analysis analysis, String name) {
    RunView view = analysis.view();
    AuditResult audit = analysis.auditResult();
    Optional<RecoveryResult> slowest = view.slowest(name);
    OptionalDouble backlog = slowest.map(RecoveryResult::knownStartLag).orElse(view.peakLag(name));
    return List.of(
        name,
        ReportFormats.sink(view, name),
        format(Dimension.COUNT, backlog),
        slowest.map(ReportFormats::time).orElse("-"),
        slowest
            .map(one -> one.exempt() ? "exempt" : HumanFormat.seconds(one.budgetSeconds()))
            .orElse("-"),
        format(Dimension.RATE, slowest.map(view::rate).orElse(OptionalDouble.empty())),
        audit
            .of(name)
            .map(counts -> AuditText.summary(counts, audit.scope(name)))
            .orElse("not audited"));
  }

  private static String format(Dimension unit, OptionalDouble value) {
    return value.isPresent() ? unit.format(value.getAsDouble()) : "-";
  }
}

package io.lagdrill.report.text;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.compare.Comparability;
import io.lagdrill.analysis.compare.ComparedMetric;
import io.lagdrill.analysis.compare.ComparisonObstacle;
import io.lagdrill.analysis.compare.Regression;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Puts the result of a comparison into words. */
public record ComparisonText(RunComparison comparison) {

  public static String label(ComparedMetric metric) {
    return metric.group().isEmpty() ? metric.key() : metric.group() + ": " + metric.key();
  }

  /** Returns the verdict in the terms of a comparison. Pipelines read these words in the JSON. */
  public String verdict() {
    return switch (comparison.verdict()) {
      case PASS -> "no regression";
      case FAIL -> "regression";
      default -> "not comparable";
    };
  }

  public String reason() {
    return switch (comparison.verdict()) {
      case PASS ->
          "the latest run is within %s of the one before it, or better"
                  .formatted(HumanFormat.share(comparison.tolerance()))
              + (comparison.latest().view().drill().canaries().isEmpty()
                  ? ""
                  : ", in its times and rates");
      case FAIL -> String.join("; ", regressions());
      default -> whyNotComparable();
    };
  }

  public List<String> regressions() {
    return comparison.regressions().stream().map(ComparisonText::regression).toList();
  }

  /** Returns sentences on what could not be judged, and on the risks that came and went. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    Comparability comparability = comparison.comparability();
    if (comparability.obstacles().isEmpty() && !comparability.timeObstacles().isEmpty()) {
      notes.add(
          "Recovery times are not comparable, so only rates are judged: "
              + list(comparability.timeObstacles())
              + ".");
    }
    risksOnlyIn(comparison.latest(), comparison.previous())
        .ifPresent(ids -> notes.add("New risks: " + ids + "."));
    risksOnlyIn(comparison.previous(), comparison.latest())
        .ifPresent(ids -> notes.add("Risks no longer raised: " + ids + "."));
    return notes;
  }

  private String whyNotComparable() {
    List<ComparisonObstacle> obstacles = comparison.comparability().obstacles();
    if (!obstacles.isEmpty()) {
      return list(obstacles);
    }
    Analysis latest = comparison.latest();
    return comparison
        .auditObstacle()
        .map(ComparisonText::obstacle)
        .orElseGet(() ->
            latest.verdict() == Verdict.PASS
                ? "no group has a comparable time or rate in both runs"
                : "no rate is worse, but the latest run did not pass: "
                    + VerdictText.reason(latest));
  }

  private static String regression(Regression regression) {
    return switch (regression) {
      case Regression.AuditFailed it -> AuditText.failure(it.audit());
      case Regression.NoLongerPasses it ->
          "the verdict went from pass to %s (%s)"
              .formatted(it.latest().verdict().key(), VerdictText.reason(it.latest()));
      case Regression.NoLongerCatchesUp it -> it.group() + " no longer catches up";
      case Regression.MetricWorse it ->
          change(label(it.metric()), it.metric().unit(), it.before(), it.after());
    };
  }

  private static String obstacle(ComparisonObstacle obstacle) {
    return switch (obstacle) {
      case ComparisonObstacle.SmokeRun it -> "run " + it.run() + " is a smoke run";
      case ComparisonObstacle.NoRecovery it -> "run " + it.run() + " has no recovery";
      case ComparisonObstacle.DisturbedRecovery it ->
          "the recovery of run " + it.run() + " was disturbed by " + it.by();
      case ComparisonObstacle.InterruptedRecovery it ->
          "run " + it.run() + " was interrupted in its recovery";
      case ComparisonObstacle.NoCommonGroup _ -> "the runs have no group in common";
      case ComparisonObstacle.MessageSizeChanged it ->
          change(
              "the message size of " + it.group(),
              Dimension.BYTES,
              it.bytesBefore(),
              it.bytesAfter());
      case ComparisonObstacle.BacklogChanged it ->
          change("the backlog of " + it.group(), Dimension.COUNT, it.before(), it.after());
      case ComparisonObstacle.TrafficChanged it ->
          change("the live traffic", Dimension.RATE, it.before(), it.after());
      case ComparisonObstacle.AuditMissing it ->
          (it.inLatest() ? "the latest run" : "the previous run") + " has no audit";
      case ComparisonObstacle.AuditScopeChanged it ->
          "what the audit checked for %s went from %s to %s"
              .formatted(it.group(), it.before().key(), it.after().key());
      case ComparisonObstacle.TooManyRejections it -> AuditText.rejected(it.rejected());
    };
  }

  private static Optional<String> risksOnlyIn(Analysis run, Analysis other) {
    return run.risks().raised().stream()
        .filter(risk -> other.risks().find(risk.id()).isEmpty())
        .map(risk -> risk.id().key())
        .reduce((ids, next) -> ids + ", " + next);
  }

  private static String list(List<ComparisonObstacle> obstacles) {
    return obstacles.stream().map(ComparisonText::obstacle).collect(joining("; "));
  }

  private static String change(String what, Dimension unit, double before, double after) {
    return "%s went from %s to %s".formatted(what, unit.format(before), unit.format(after));
  }
}

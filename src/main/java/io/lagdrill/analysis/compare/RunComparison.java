package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Runs in the order they began, the latest of which is judged against the one before it. */
public final class RunComparison {
  /** Recovery times come from samples a second apart. */
  private static final double LEAST_SECONDS = 1;

  private final List<Analysis> runs;
  private final double tolerance;
  private final Comparability comparability;
  private final List<ComparedMetric> measures;

  /** Of two runs or more. */
  public RunComparison(Collection<Analysis> runs, double tolerance) {
    this.runs =
        runs.stream()
            .sorted(Comparator.comparingLong(run -> run.view().stored().header().startedMillis()))
            .toList();
    this.tolerance = tolerance;
    comparability = Comparability.of(previous().view(), latest().view());
    measures =
        ComparedMetric.of(
                this.runs.stream().flatMap(run -> run.view().groups().stream()).distinct().toList())
            .stream()
            .filter(metric -> runs.stream().anyMatch(run -> metric.in(run).isPresent()))
            .toList();
  }

  public List<Analysis> runs() {
    return runs;
  }

  public Analysis latest() {
    return runs.get(runs.size() - 1);
  }

  public Analysis previous() {
    return runs.get(runs.size() - 2);
  }

  public double tolerance() {
    return tolerance;
  }

  public Comparability comparability() {
    return comparability;
  }

  /** Those that any of the runs has. */
  public List<ComparedMetric> measures() {
    return measures;
  }

  /** As a share of what the run before had. */
  public OptionalDouble change(ComparedMetric metric) {
    double change = metric.in(latest()).orElse(Double.NaN) / metric.in(previous()).orElse(0) - 1;
    return Double.isFinite(change) ? OptionalDouble.of(change) : OptionalDouble.empty();
  }

  private boolean judged(ComparedMetric metric) {
    return comparability.allows(metric.kind()) && change(metric).isPresent();
  }

  public boolean regressed(ComparedMetric metric) {
    if (!judged(metric)) {
      return false;
    }
    double change = change(metric).orElseThrow();
    return metric.kind() == ComparedMetric.Kind.SPEED
        ? change < -tolerance
        : change > tolerance && change * metric.in(previous()).orElseThrow() > LEAST_SECONDS;
  }

  /** Each in a phrase. An audit finding is one however unlike the runs are. */
  public List<String> regressions() {
    List<String> found = new ArrayList<>();
    Verdict verdict = latest().verdict();
    if (latest().audit().result() == Verdict.FAIL) {
      found.add("the audit found " + latest().audit().seen());
    } else if ((verdict == Verdict.FAIL || verdict == Verdict.ABORTED)
        && previous().verdict() == Verdict.PASS
        && comparability.noExcuse()) {
      found.add("the verdict went from pass to " + verdict.key() + " (" + latest().reason() + ")");
    }
    for (String group : comparability.noExcuse() ? latest().view().groups() : List.<String>of()) {
      if (previous().view().slowest(group).filter(RecoveryResult::caughtUp).isPresent()
          && latest()
              .view()
              .slowest(group)
              .filter(now -> now.missed() && !now.caughtUp())
              .isPresent()) {
        found.add(group + " no longer catches up");
      }
    }
    for (ComparedMetric metric : measures) {
      if (regressed(metric)) {
        found.add(
            "%s went from %s to %s"
                .formatted(
                    metric.label(),
                    metric.unit().format(metric.in(previous()).orElseThrow()),
                    metric.unit().format(metric.in(latest()).orElseThrow())));
      }
    }
    return found;
  }

  /** Why the latest run is not known to have done the same work as the one before it, if so. */
  public Optional<String> auditDoubt() {
    if (latest().audit().isOpen() || previous().audit().isOpen()) {
      return Optional.of(
          (latest().audit().isOpen() ? "the latest run" : "the run before it") + " has no audit");
    }
    AuditResult before = previous().auditResult();
    AuditResult now = latest().auditResult();
    return latest().view().groups().stream()
        .filter(previous().view().groups()::contains)
        .filter(group -> before.checked(group) != now.checked(group))
        .map(
            group ->
                "what the audit checked for %s went from %s to %s"
                    .formatted(group, before.checked(group).key(), now.checked(group).key()))
        .findFirst()
        .or(now::tooManyRejections);
  }

  /**
   * Fail for a regression; inconclusive when nothing could be judged, a harder drill went worse, or
   * the audits differ in what they show.
   */
  public Verdict verdict() {
    if (!regressions().isEmpty()) {
      return Verdict.FAIL;
    }
    boolean lostItsPass =
        previous().verdict() == Verdict.PASS && latest().verdict() != Verdict.PASS;
    return !lostItsPass && auditDoubt().isEmpty() && measures.stream().anyMatch(this::judged)
        ? Verdict.PASS
        : Verdict.INCONCLUSIVE;
  }
}

package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Orders runs by their start, and judges the latest against the one before it. */
public final class RunComparison {
  /** Recovery times come from samples a second apart, so a smaller change means nothing. */
  private static final double MIN_CHANGE_SECONDS = 1;

  private final List<Analysis> runs;
  private final double tolerance;
  private final Comparability comparability;
  private final List<ComparedMetric> metrics;

  /** Compares two or more runs. The tolerance is the share by which a result may get worse. */
  public RunComparison(Collection<Analysis> runs, double tolerance) {
    this.runs =
        runs.stream()
            .sorted(Comparator.comparingLong(run -> run.view().stored().header().startedMillis()))
            .toList();
    this.tolerance = tolerance;
    comparability = Comparability.of(previous().view(), latest().view());
    metrics =
        ComparedMetric.of(
                this.runs.stream().flatMap(run -> run.view().groups().stream()).distinct().toList(),
                this.runs.stream()
                    .flatMap(run -> run.view().drill().canaries().keySet().stream())
                    .distinct()
                    .toList())
            .stream()
            .filter(metric -> runs.stream().anyMatch(run -> metric.in(run).isPresent()))
            .toList();
  }

  public List<Analysis> runs() {
    return runs;
  }

  public Analysis latest() {
    return runs.getLast();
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

  /** Returns the metrics that at least one run has a value for. */
  public List<ComparedMetric> metrics() {
    return metrics;
  }

  /** Returns the latest change as a share of the previous run's value. */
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
    double before = metric.in(previous()).orElseThrow();
    return switch (metric.kind()) {
      case SPEED -> change < -tolerance;
      case TIME -> change > tolerance && change * before > MIN_CHANGE_SECONDS;
      case LATENCY ->
          change > tolerance
              && CanaryResult.isMuchHigher(metric.in(latest()).orElseThrow(), before);
      case CONTEXT -> false;
    };
  }

  /** Returns the regressions. An audit finding counts as one however much the runs differ. */
  public List<Regression> regressions() {
    List<Regression> found = new ArrayList<>();
    Verdict verdict = latest().verdict();
    if (latest().audit().result() == Verdict.FAIL) {
      found.add(new Regression.AuditFailed(latest().audit()));
    } else if ((verdict == Verdict.FAIL || verdict == Verdict.ABORTED)
        && previous().verdict() == Verdict.PASS
        && comparability.comparableAndNoHarder()) {
      found.add(new Regression.NoLongerPasses(latest()));
    }
    for (String group : latest().view().groups()) {
      if (comparability.comparableAndNoHarder()
          && previous().view().slowest(group).filter(RecoveryResult::caughtUp).isPresent()
          && latest()
              .view()
              .slowest(group)
              .filter(now -> now.missed() && !now.caughtUp())
              .isPresent()) {
        found.add(new Regression.NoLongerCatchesUp(group));
      }
    }
    for (ComparedMetric metric : metrics) {
      if (regressed(metric)) {
        found.add(
            new Regression.MetricWorse(
                metric, metric.in(previous()).orElseThrow(), metric.in(latest()).orElseThrow()));
      }
    }
    return found;
  }

  /** Returns why the audits do not show that both runs did the same work, if they do not. */
  public Optional<ComparisonObstacle> auditObstacle() {
    if (latest().audit().isUndecided() || previous().audit().isUndecided()) {
      return Optional.of(new ComparisonObstacle.AuditMissing(latest().audit().isUndecided()));
    }
    AuditResult before = previous().auditResult();
    AuditResult after = latest().auditResult();
    return latest().view().groups().stream()
        .filter(previous().view().groups()::contains)
        .filter(group -> before.scope(group) != after.scope(group))
        .<ComparisonObstacle>map(group ->
            new ComparisonObstacle.AuditScopeChanged(
                group, before.scope(group), after.scope(group)))
        .findFirst()
        .or(() -> after.tooManyRejections().map(ComparisonObstacle.TooManyRejections::new));
  }

  /**
   * Returns a fail for any regression. The verdict is inconclusive if nothing could be judged, if a
   * harder drill went worse, or if the audits differ in what they show.
   */
  public Verdict verdict() {
    if (!regressions().isEmpty()) {
      return Verdict.FAIL;
    }
    boolean noLongerPasses =
        previous().verdict() == Verdict.PASS && latest().verdict() != Verdict.PASS;
    return !noLongerPasses
            && auditObstacle().isEmpty()
            && metrics.stream()
                .anyMatch(metric -> metric.kind() != ComparedMetric.Kind.LATENCY && judged(metric))
        ? Verdict.PASS
        : Verdict.INCONCLUSIVE;
  }
}

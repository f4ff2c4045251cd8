package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.verdict.Check;

/** A way in which the latest run is worse than the one before it. */
public sealed interface Regression {
  /** The latest run's audit has findings. */
  record AuditFailed(Check audit) implements Regression {}

  /** The run before passed, and the latest one failed or was aborted. */
  record NoLongerPasses(Analysis latest) implements Regression {}

  /** A group caught up in the run before, and not in the latest one. */
  record NoLongerCatchesUp(String group) implements Regression {}

  /** A time or a rate is worse by more than the tolerance. */
  record MetricWorse(ComparedMetric metric, double before, double after) implements Regression {}
}

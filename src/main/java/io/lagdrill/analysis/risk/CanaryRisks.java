package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.RiskId;

/** Checks whether a recovery harmed the workloads that the canaries stand for. */
record CanaryRisks(RiskCollector collector, RunView view) {

  void check() {
    if (view.drill().canaries().isEmpty()) {
      collector.lacks(RiskId.CANARY_HARMED, MissingEvidence.Kind.CANARY);
    }
    for (CanaryResult canary : collector.canaries()) {
      if (canary.brokeLimit()) {
        raise(canary, Risk.Severity.HIGH);
      } else if (canary.slowedDown() && !searchedUpToLimit(canary)) {
        raise(canary, canary.limit().isPresent() ? Risk.Severity.LOW : Risk.Severity.MEDIUM);
      } else if (canary.recovery().isEmpty()) {
        collector.lacks(RiskId.CANARY_HARMED, MissingEvidence.Kind.RECOVERY);
      } else if (canary.baseline().isEmpty()) {
        collector.lacks(
            RiskId.CANARY_HARMED,
            MissingEvidence.Kind.SIGNAL,
            Canary.signal(canary.name()) + " before the backlog");
      }
    }
  }

  /** At the safe rate a canary is expected to be near its limit. */
  private boolean searchedUpToLimit(CanaryResult canary) {
    return canary.limit().isPresent() && view.drill().search().isPresent();
  }

  private void raise(CanaryResult canary, Risk.Severity severity) {
    collector.raise(RiskId.CANARY_HARMED, severity, new RiskEvidence.CanaryHarmed(canary));
  }
}

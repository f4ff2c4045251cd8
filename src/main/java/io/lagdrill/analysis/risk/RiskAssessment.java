package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.RiskId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The result of checking a run for every risk.
 *
 * @param raised the risks that the run shows, worst first, and with those of the rig last
 * @param unchecked the risks that the run has no evidence for or against
 */
public record RiskAssessment(List<Risk> raised, Map<RiskId, MissingEvidence> unchecked) {
  /** Checks the phases with the given names or kinds. An empty list means all but warm-up. */
  public static RiskAssessment of(RunView view, RecoveryModel model, List<String> during) {
    RiskCollector collector = new RiskCollector(view, model, during);
    new CanaryRisks(collector, view).check();
    new DatabaseRisks(collector, view).check();
    new ConsumerRisks(collector, view).check();
    new PartitionRisks(collector, view).check();
    new BrokerRisks(collector, view).check();
    new RigRisks(collector, view).check();
    return collector.assessment();
  }

  public Optional<Risk> find(RiskId id) {
    return raised.stream().filter(risk -> risk.id() == id).findFirst();
  }
}

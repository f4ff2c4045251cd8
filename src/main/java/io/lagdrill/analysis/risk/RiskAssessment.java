package io.lagdrill.analysis.risk;

import io.lagdrill.drill.RiskId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the search for risks came to.
 *
 * @param raised the worst first
 * @param unchecked those that the run holds no evidence for or against, with what is lacking
 */
public record RiskAssessment(List<Risk> raised, Map<RiskId, String> unchecked) {

  public static RiskAssessment of(RiskCollector collector) {
    new ConsumerRisks(collector).look();
    new PartitionRisks(collector).look();
    new BrokerRisks(collector).look();
    new EnvironmentRisks(collector).look();
    return collector.risks();
  }

  public Optional<Risk> find(RiskId id) {
    return raised.stream().filter(risk -> risk.id() == id).findFirst();
  }
}

package io.lagdrill.analysis;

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
public record Risks(List<Risk> raised, Map<RiskId, String> unchecked) {

  static Risks of(Evidence evidence) {
    new ConsumerRisks(evidence).look();
    new SpreadRisks(evidence).look();
    new BrokerRisks(evidence).look();
    new RigRisks(evidence).look();
    return evidence.risks();
  }

  public Optional<Risk> find(RiskId id) {
    return raised.stream().filter(risk -> risk.id() == id).findFirst();
  }
}

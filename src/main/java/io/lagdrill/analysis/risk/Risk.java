package io.lagdrill.analysis.risk;

import io.lagdrill.drill.RiskId;
import java.util.List;
import java.util.Locale;

/**
 * A problem that the run shows, or comes close to.
 *
 * @param severity the severity of the worst case
 * @param cases the evidence for each group, topic or phase that shows the risk, worst first
 */
public record Risk(RiskId id, Severity severity, List<RiskEvidence> cases) {
  /** How serious a risk is, from most to least. */
  public enum Severity {
    HIGH,
    MEDIUM,
    LOW;

    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}

package io.lagdrill.analysis.risk;

import io.lagdrill.drill.RiskId;
import java.util.Locale;

/**
 * Something that the run shows to be wrong, or close to it.
 *
 * @param title what it means, in a few words
 */
public record Risk(RiskId id, Severity severity, String title, String evidence, String advice) {

  /** The worst comes first. */
  public enum Severity {
    HIGH,
    MEDIUM,
    LOW;

    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}

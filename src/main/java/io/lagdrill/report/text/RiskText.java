package io.lagdrill.report.text;

import io.lagdrill.analysis.risk.Risk;

/** Puts risks into words. */
public final class RiskText {
  private RiskText() {}

  /** Returns what a risk means, in a few words. */
  public static String title(Risk risk) {
    return risk.title();
  }
}

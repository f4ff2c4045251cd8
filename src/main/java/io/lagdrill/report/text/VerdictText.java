package io.lagdrill.report.text;

import io.lagdrill.analysis.Analysis;

/** Puts the reason for a verdict into words. */
public final class VerdictText {
  private VerdictText() {}

  /** Returns the cause of a run's verdict, followed by the notes that qualify it. */
  public static String reason(Analysis analysis) {
    return analysis.reason();
  }
}

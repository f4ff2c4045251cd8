package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.journal.RunDirectory;

/** The report files of a run directory. */
public final class Reports {
  private Reports() {}

  /** Writes them from the directory alone, in place of any that are there. */
  public static Analysis write(RunDirectory directory) {
    Analysis analysis = Analysis.of(directory.read());
    RunDirectory.replace(directory.path().resolve("report.json"), JsonReport.of(analysis));
    return analysis;
  }
}

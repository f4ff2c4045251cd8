package io.lagdrill.report;

import io.lagdrill.analysis.sweep.SweepResults;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.html.SweepPage;
import io.lagdrill.report.json.JsonOutput;
import io.lagdrill.report.json.SweepJson;
import java.nio.file.Path;

/** Writes {@code sweep.json} and {@code sweep.html}. */
public final class SweepReportWriter {
  private SweepReportWriter() {}

  public static void write(SweepResults results, Path directory) {
    RunDirectory.replaceAndSync(
        directory.resolve("sweep.json"), JsonOutput.indented(SweepJson.of(results)) + "\n");
    RunDirectory.replaceAndSync(directory.resolve("sweep.html"), SweepPage.html(results));
  }
}

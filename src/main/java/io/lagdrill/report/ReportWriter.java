package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.html.Block;
import io.lagdrill.report.html.Page;
import io.lagdrill.report.html.RunPage;
import io.lagdrill.report.html.Tone;
import io.lagdrill.report.json.JsonReport;
import java.nio.file.Path;
import java.util.List;

/** Writes the report files of a run directory, and renders the page of a run in progress. */
public final class ReportWriter {
  private ReportWriter() {}

  /** Analyses a run from its directory alone, and replaces the report files in it. */
  public static Analysis write(RunDirectory directory) {
    Analysis analysis = Analysis.of(directory.read());
    Path path = directory.path();
    RunDirectory.replaceAndSync(path.resolve("report.json"), JsonReport.of(analysis));
    RunDirectory.replaceAndSync(path.resolve("junit.xml"), JunitReport.of(analysis));
    Page page = RunPage.finished(analysis);
    RunDirectory.replaceAndSync(path.resolve("report.html"), page.html());
    RunDirectory.replaceAndSync(path.resolve("report.md"), page.markdown());
    return analysis;
  }

  /** Returns the live page for the time before there is a run to show. */
  public static String starting() {
    Page page = new Page("lagdrill", "");
    page.add(new Block.Banner(Tone.PLAIN, "starting", "The drill has not begun.", List.of()));
    return page.html(true);
  }

  /** Returns the page of a run in progress, which refreshes itself. */
  public static String live(RunDirectory directory) {
    return RunPage.running(Analysis.of(directory.read())).html(true);
  }
}

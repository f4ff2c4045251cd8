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

/** The report files of a run directory. */
public final class ReportWriter {
  private ReportWriter() {}

  /** Writes them from the directory alone, in place of any that are there. */
  public static Analysis write(RunDirectory directory) {
    Analysis analysis = Analysis.of(directory.read());
    Path path = directory.path();
    RunDirectory.replace(path.resolve("report.json"), JsonReport.of(analysis));
    RunDirectory.replace(path.resolve("junit.xml"), JunitReport.of(analysis));
    Page page = RunPage.finished(analysis);
    RunDirectory.replace(path.resolve("report.html"), page.html());
    RunDirectory.replace(path.resolve("report.md"), page.markdown());
    return analysis;
  }

  /** The live page before there is a run to show. */
  public static String starting() {
    Page page = new Page("lagdrill", "");
    page.add(new Block.Banner(Tone.PLAIN, "starting", "The drill has not begun.", List.of()));
    return page.html(true);
  }

  /** The page of a run that is under way, which keeps itself up to date. */
  public static String live(RunDirectory directory) {
    return RunPage.running(Analysis.of(directory.read())).html(true);
  }
}

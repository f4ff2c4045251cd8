package io.lagdrill.cli;

import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.report.text.RunSummary;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Writes the reports again, from the run directory alone.")
final class ReportCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(index = "0", paramLabel = "RUN", description = "The run directory.")
  private Path run;

  ReportCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** The exit code says that the reports were written, whatever the verdict. */
  @Override
  public Integer call() {
    terminal.out().println(RunSummary.of(ReportWriter.write(new RunDirectory(run))));
    terminal.out().println("Report: " + run.resolve("report.html"));
    return ExitCode.PASS.code;
  }
}

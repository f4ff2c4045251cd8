package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.ShellQuoting;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.report.json.JsonReport;
import io.lagdrill.report.text.RunSummary;
import io.lagdrill.report.text.VerdictText;
import io.lagdrill.runtime.probe.DiskUsage;
import io.lagdrill.workflow.run.Run;
import io.lagdrill.workflow.run.RunLifecycle;
import java.io.PrintWriter;
import java.util.OptionalDouble;

/**
 * Prints how a run ended and what it left on the servers. Only a run that passed is cleaned up.
 *
 * @param json whether standard output gets {@code report.json}, and standard error all the text
 */
record RunResultPrinter(Terminal terminal, Run run, boolean keep, boolean json)
    implements RunLifecycle.Listener {
  @Override
  public void reported(Analysis analysis) {
    text().println(RunSummary.of(analysis));
    text().println("Report: " + run.directory().path().resolve("report.html"));
    if (json) {
      terminal.out().println(JsonReport.of(analysis).strip());
    }
    run.announce(analysis.verdict().key() + ": " + VerdictText.reason(analysis));
    for (FaultRecord fault : analysis.view().stored().faultsToUndo()) {
      text()
          .println(
              "Fault "
                  + fault.number()
                  + " is still in force, since its undo failed. `resume` and `clean` try again.");
    }
  }

  @Override
  public boolean shouldCleanUp(Analysis analysis) {
    return analysis.verdict() == Verdict.PASS
        && !keep
        && analysis.view().stored().faultsToUndo().isEmpty();
  }

  @Override
  public void failed() {
    text().println(RunSummary.of(Analysis.of(run.directory().read())));
  }

  @Override
  public void cleanUpFailed(String why) {
    terminal.err().println(why);
  }

  @Override
  public void kept(boolean resumable) {
    DiskUsage usage = run.diskUsage();
    String path = ShellQuoting.quote(run.directory().path().toString());
    text()
        .println(
            "Kept: %s in Kafka%s."
                .formatted(
                    size(usage.kafka()),
                    run.drill().usesDatabase()
                        ? " and " + size(usage.postgres()) + " in Postgres"
                        : ""));
    text()
        .println(
            resumable
                ? "  carry on:     lagdrill resume " + path
                : "  audit again:  lagdrill audit " + path);
    text().println("  remove it:    lagdrill clean " + path);
  }

  private PrintWriter text() {
    return json ? terminal.err() : terminal.out();
  }

  private static String size(OptionalDouble bytes) {
    return bytes.isPresent()
        ? "about " + HumanFormat.bytes(bytes.getAsDouble())
        : "an unknown amount";
  }
}

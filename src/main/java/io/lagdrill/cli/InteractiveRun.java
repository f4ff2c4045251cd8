package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.plan.Plan;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.report.live.LiveView;
import io.lagdrill.report.text.PlanTable;
import io.lagdrill.report.text.RunSummary;
import io.lagdrill.runtime.probe.DiskUsage;
import io.lagdrill.workflow.run.AuditRunner;
import io.lagdrill.workflow.run.KeptBacklog;
import io.lagdrill.workflow.run.Launch;
import io.lagdrill.workflow.run.Run;
import io.lagdrill.workflow.run.RunContext;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a run from its start to its summary, however it ends, and gives the exit code. */
record InteractiveRun(Terminal terminal, LiveOptions live, boolean keep) {

  /** What a command does with the conduct that it is given, up to its exit code. */
  interface Task {
    int with(InteractiveRun conduct) throws Exception;
  }

  /** Runs a task whose output cannot hold it up. */
  static int of(Terminal terminal, LiveOptions live, boolean keep, Task task) throws Exception {
    try (BackgroundOutput output = new BackgroundOutput(terminal)) {
      return output.ending(task.with(new InteractiveRun(output.terminal(), live, keep)));
    }
  }

  int begin(LoadedDrill loaded, RunOptions options) throws Exception {
    return begin(loaded, null, options);
  }

  int begin(LoadedDrill loaded, @Nullable KeptBacklog backlog, RunOptions options)
      throws Exception {
    Path out = options.out(loaded.drill().name());
    return conduct(
        context ->
            Launch.begin(
                loaded,
                backlog,
                out,
                plan -> approve(terminal, loaded.drill(), plan, options.yes(), context.signal()),
                context));
  }

  int resume(RunDirectory directory, List<String> set) throws Exception {
    return conduct(context -> Launch.resume(directory, set, context));
  }

  static void approve(
      Terminal terminal, Drill drill, Plan plan, boolean yes, Supplier<Optional<String>> signal) {
    boolean ask = !ServerEnvironment.allSandbox(drill);
    if (ask) {
      terminal.err().println(PlanTable.of(plan));
    } else {
      plan.warnings().forEach(line -> terminal.err().println("warning: " + line));
    }
    if (ask && !yes) {
      new ConfirmationPrompt(terminal, () -> signal.get().isPresent()).confirm("Run this drill?");
    }
  }

  private int conduct(Function<RunContext, Launch> launching) throws Exception {
    try (ShutdownSignals signals = new ShutdownSignals(terminal);
        LiveView view = live.open(terminal)) {
      Launch launch;
      try {
        launch = launching.apply(new RunContext(view, signals::received, terminal.environment()));
      } catch (UsageException refusal) {
        if (signals.exitCode().isEmpty()) {
          throw refusal;
        }
        terminal.err().println(refusal.getMessage());
        return signals.exitCode().orElseThrow();
      }
      try (Run run = launch.run()) {
        ExitCode exit = finish(launch, run);
        return signals.exitCode().orElse(exit.code);
      }
    }
  }

  private ExitCode finish(Launch launch, Run run) throws InterruptedException {
    Analysis analysis;
    try {
      launch.drill();
      new AuditRunner(run).unlessHeavy();
      analysis = ReportWriter.write(run.directory());
    } catch (DrillException failure) {
      terminal.out().println(RunSummary.of(Analysis.of(run.directory().read())));
      pointAt(run, false);
      throw failure;
    } catch (UsageException damaged) {
      pointAt(run, true);
      throw new DrillException(
          "the drill has stopped, but has no report: %s. Mend that and run `lagdrill report`; `audit` and `clean` work without it."
              .formatted(damaged.getMessage()));
    }
    terminal.out().println(RunSummary.of(analysis));
    terminal.out().println("Report: " + run.directory().path().resolve("report.html"));
    run.announce(analysis.verdict().key() + ": " + analysis.reason());
    StoredRun record = run.directory().read();
    DrillEnding ending = record.progress() == null ? null : record.progress().state().ending();
    for (FaultRecord owed : record.faultsToUndo()) {
      terminal
          .out()
          .println(
              "Fault "
                  + owed.number()
                  + " is still in force, since its undo failed. `resume` and `clean` try again.");
    }
    boolean passed = analysis.verdict() == Verdict.PASS;
    if (passed && !keep && record.faultsToUndo().isEmpty()) {
      tidy(run);
    } else {
      pointAt(run, record.finished());
    }
    boolean broken = ending == null || ending.kind() == DrillEnding.Kind.BROKEN;
    // An audit finding outranks everything, lagdrill's own failure included.
    return (broken && analysis.verdict() != Verdict.FAIL)
            || (passed && !record.faultsToUndo().isEmpty())
        ? ExitCode.BROKEN
        : ExitCode.of(analysis.verdict());
  }

  /** A clean-up that fails takes nothing away from the verdict. */
  private void tidy(Run run) {
    try {
      run.clean();
    } catch (DrillException | UsageException e) {
      terminal.err().println("The clean-up failed: " + run.redact(String.valueOf(e.getMessage())));
      pointAt(run, true);
    }
  }

  private void pointAt(Run run, boolean finished) {
    DiskUsage use = run.diskUsage();
    String path = quoted(run.directory().path().toString());
    terminal
        .out()
        .println(
            "Kept: %s in Kafka%s."
                .formatted(
                    size(use.kafka()),
                    run.drill().writesToDatabase()
                        ? " and " + size(use.postgres()) + " in Postgres"
                        : ""));
    terminal
        .out()
        .println(
            finished
                ? "  audit again:  lagdrill audit " + path
                : "  carry on:     lagdrill resume " + path);
    terminal.out().println("  remove it:    lagdrill clean " + path);
  }

  private static String size(OptionalDouble bytes) {
    return bytes.isPresent()
        ? "about " + HumanFormat.bytes(bytes.getAsDouble())
        : "an unknown amount";
  }

  /** So that the command can be pasted into a shell. */
  static String quoted(String word) {
    return word.matches("[\\p{L}\\p{N}_./+:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}

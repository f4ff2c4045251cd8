package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Verdict;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.Ending;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.live.LiveView;
import io.lagdrill.plan.Plan;
import io.lagdrill.probe.DiskUse;
import io.lagdrill.report.Reports;
import io.lagdrill.report.Summary;
import io.lagdrill.run.Auditing;
import io.lagdrill.run.KeptBacklog;
import io.lagdrill.run.Launch;
import io.lagdrill.run.Run;
import io.lagdrill.run.Site;
import io.lagdrill.run.Surroundings;
import io.lagdrill.unit.Human;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a run from its start to its summary, however it ends, and gives the exit code. */
record Conduct(Terminal terminal, LiveOptions live, boolean keep) {

  /** What a command does with the conduct that it is given, up to its exit code. */
  interface Task {
    int with(Conduct conduct) throws Exception;
  }

  /** Runs a task whose output cannot hold it up. */
  static int of(Terminal terminal, LiveOptions live, boolean keep, Task task) throws Exception {
    try (BackgroundOutput output = new BackgroundOutput(terminal)) {
      return output.ending(task.with(new Conduct(output.terminal(), live, keep)));
    }
  }

  int begin(LoadedDrill loaded, RunOptions options) throws Exception {
    return begin(loaded, null, options);
  }

  int begin(LoadedDrill loaded, @Nullable KeptBacklog backlog, RunOptions options)
      throws Exception {
    Path out = options.out(loaded.drill().name());
    return conduct(
        surroundings ->
            Launch.begin(
                loaded,
                backlog,
                out,
                plan ->
                    approve(terminal, loaded.drill(), plan, options.yes(), surroundings.signal()),
                surroundings));
  }

  int resume(RunDirectory directory, List<String> set) throws Exception {
    return conduct(surroundings -> Launch.resume(directory, set, surroundings));
  }

  static void approve(
      Terminal terminal, Drill drill, Plan plan, boolean yes, Supplier<Optional<String>> signal) {
    boolean ask = !Site.allSandbox(drill);
    if (ask) {
      terminal.err().println(plan.table());
    } else {
      plan.warnings().forEach(line -> terminal.err().println("warning: " + line));
    }
    if (ask && !yes) {
      new Question(terminal, () -> signal.get().isPresent()).confirm("Run this drill?");
    }
  }

  private int conduct(Function<Surroundings, Launch> launching) throws Exception {
    try (Signals signals = new Signals(terminal);
        LiveView view = live.open(terminal)) {
      Launch launch;
      try {
        launch = launching.apply(new Surroundings(view, signals::received, terminal.environment()));
      } catch (Refusal refusal) {
        if (signals.exitCode().isEmpty()) {
          throw refusal;
        }
        terminal.err().println(refusal.getMessage());
        return signals.exitCode().orElseThrow();
      }
      try (Run run = launch.run()) {
        Exit exit = finish(launch, run);
        return signals.exitCode().orElse(exit.code);
      }
    }
  }

  private Exit finish(Launch launch, Run run) throws InterruptedException {
    Analysis analysis;
    try {
      launch.drill();
      new Auditing(run).unlessHeavy();
      analysis = Reports.write(run.directory());
    } catch (Failure failure) {
      terminal.out().println(Summary.of(Analysis.of(run.directory().read())));
      pointAt(run, false);
      throw failure;
    } catch (Refusal damaged) {
      pointAt(run, true);
      throw new Failure(
          "the drill has stopped, but has no report: %s. Mend that and run `lagdrill report`; `audit` and `clean` work without it."
              .formatted(damaged.getMessage()));
    }
    terminal.out().println(Summary.of(analysis));
    terminal.out().println("Report: " + run.directory().path().resolve("report.html"));
    run.announce(analysis.verdict().key() + ": " + analysis.reason());
    RunRecord record = run.directory().read();
    Ending ending = record.progress() == null ? null : record.progress().state().ending();
    for (FaultRecord owed : record.owed()) {
      terminal
          .out()
          .println(
              "Fault "
                  + owed.number()
                  + " is still in force, since its undo failed. `resume` and `clean` try again.");
    }
    boolean passed = analysis.verdict() == Verdict.PASS;
    if (passed && !keep && record.owed().isEmpty()) {
      tidy(run);
    } else {
      pointAt(run, record.finished());
    }
    boolean broken = ending == null || ending.kind() == Ending.Kind.BROKEN;
    // An audit finding outranks everything, lagdrill's own failure included.
    return (broken && analysis.verdict() != Verdict.FAIL) || (passed && !record.owed().isEmpty())
        ? Exit.BROKEN
        : Exit.of(analysis.verdict());
  }

  /** A clean-up that fails takes nothing away from the verdict. */
  private void tidy(Run run) {
    try {
      run.clean();
    } catch (Failure | Refusal e) {
      terminal.err().println("The clean-up failed: " + run.redact(String.valueOf(e.getMessage())));
      pointAt(run, true);
    }
  }

  private void pointAt(Run run, boolean finished) {
    DiskUse use = run.diskUse();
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
    return bytes.isPresent() ? "about " + Human.bytes(bytes.getAsDouble()) : "an unknown amount";
  }

  /** So that the command can be pasted into a shell. */
  static String quoted(String word) {
    return word.matches("[\\p{L}\\p{N}_./+:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}

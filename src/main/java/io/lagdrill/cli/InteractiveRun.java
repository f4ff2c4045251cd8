package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.live.LiveView;
import io.lagdrill.workflow.run.KeptBacklog;
import io.lagdrill.workflow.run.Run;
import io.lagdrill.workflow.run.RunContext;
import io.lagdrill.workflow.run.RunLifecycle;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs or resumes a drill for someone at a terminal: shows it live, and gives the exit code. */
record InteractiveRun(Terminal terminal, LiveOptions live, boolean keep, boolean json) {

  InteractiveRun(Terminal terminal, LiveOptions live, boolean keep) {
    this(terminal, live, keep, false);
  }

  int start(LoadedDrill loaded, @Nullable KeptBacklog backlog, RunOptions options)
      throws Exception {
    Path out = options.out(loaded.drill().name());
    return complete(context ->
        Run.start(
            loaded,
            backlog,
            out,
            new PlanApproval(terminal, loaded.drill(), options.yes(), context.signal()),
            context));
  }

  int resume(RunDirectory directory, List<String> set) throws Exception {
    return complete(context -> Run.resume(directory, set, context));
  }

  private int complete(Function<RunContext, Run> prepare) throws Exception {
    try (ShutdownHandler signals = new ShutdownHandler(terminal);
        LiveView view = live.open(terminal)) {
      Run run;
      try {
        run = prepare.apply(new RunContext(view, signals::received, terminal.environment()));
      } catch (UsageException refusal) {
        if (signals.exitCode().isEmpty()) {
          throw refusal;
        }
        terminal.err().println(refusal.getMessage());
        return signals.exitCode().orElseThrow();
      }
      try (run) {
        Analysis analysis =
            RunLifecycle.complete(run, new RunResultPrinter(terminal, run, keep, json));
        return signals.exitCode().orElse(ExitCode.ofRun(analysis).code);
      }
    }
  }
}

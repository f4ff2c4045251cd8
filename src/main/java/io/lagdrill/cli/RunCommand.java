package io.lagdrill.cli;

import io.lagdrill.drill.file.BacklogDrainSplitter;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.workflow.run.KeptBacklog;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Plans a drill, then runs it, audits it and writes its report.")
final class RunCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private DrillArguments arguments;
  @Mixin private RunOptions options;
  @Mixin private LiveOptions live;

  @Option(
      names = "--backlog-from",
      paramLabel = "RUN",
      description = "Runs only the recovery, on the topics that an earlier run has kept.")
  private @Nullable Path backlogFrom;

  RunCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    return BackgroundOutput.run(terminal, this::run);
  }

  private int run(Terminal output) throws Exception {
    InteractiveRun run = new InteractiveRun(output, live, options.keep());
    LoadedDrill loaded = arguments.load(terminal);
    if (backlogFrom == null) {
      return run.start(loaded, null, options);
    }
    LoadedDrill drain = BacklogDrainSplitter.drain(loaded);
    try (KeptBacklog backlog = KeptBacklog.open(new RunDirectory(backlogFrom))) {
      output
          .err()
          .println(
              "draining the backlog of " + backlogFrom + ": only the recovery runs, with no load");
      return run.start(drain, backlog, options);
    }
  }
}

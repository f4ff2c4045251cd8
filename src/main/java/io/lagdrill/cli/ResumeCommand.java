package io.lagdrill.cli;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.workflow.run.NewRunDirectory;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Carries on a run that was interrupted, aborted or killed.")
final class ResumeCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private RunArguments run;
  @Mixin private LiveOptions live;

  @Option(names = "--keep", description = "Keeps the topics and tables after a pass too.")
  private boolean keep;

  @Option(
      names = {"--yes", "-y"},
      hidden = true)
  @SuppressWarnings("UnusedVariable") // A script may pass on the options of `run`.
  private boolean yes;

  ResumeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    if (NewRunDirectory.holdsUnbegunRun(run.directory())) {
      throw new UsageException(
          "there is nothing to resume: this run has not begun, and has created nothing. If its"
              + " process has died, run the drill again; --out can name the same directory.");
    }
    return BackgroundOutput.run(
        terminal,
        output -> new InteractiveRun(output, live, keep).resume(run.directory(), run.set));
  }
}

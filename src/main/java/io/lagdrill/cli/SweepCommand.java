package io.lagdrill.cli;

import io.lagdrill.analysis.sweep.SweepAxis;
import io.lagdrill.analysis.sweep.SweepPlan;
import io.lagdrill.core.ShellQuoting;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.report.text.TerminalText;
import io.lagdrill.workflow.sweep.SweepRunner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Runs a drill across settings, and says which to pick.")
final class SweepCommand implements Callable<Integer> {
  private final Terminal direct;

  @Mixin private DrillArguments arguments;
  @Mixin private RunOptions options;

  @Option(
      names = "--vary",
      required = true,
      paramLabel = "KEY=A,B,C",
      description =
          "A key as --set takes it, and the values to try. Several give every combination.")
  private List<String> vary = new ArrayList<>();

  @Option(names = "--repeat", paramLabel = "N", description = "Runs of each point. Default: 1.")
  private int repeat = 1;

  @Option(
      names = "--target-rate",
      paramLabel = "RATE",
      description =
          "In a sweep of partitions, the rate to size them for. Default: the drill's highest.")
  private @Nullable String targetRate;

  SweepCommand(Terminal terminal) {
    direct = terminal;
  }

  @Override
  public Integer call() throws Exception {
    return BackgroundOutput.run(direct, this::sweep);
  }

  private int sweep(Terminal terminal) throws Exception {
    SweepPlan sweep =
        SweepPlan.of(
            vary.stream().map(SweepAxis::parse).toList(),
            repeat,
            target(),
            sets -> arguments.load(terminal, sets));
    Path out = options.out(sweep.drill().name() + "-sweep");
    try (ShutdownHandler signals = new ShutdownHandler(terminal)) {
      SweepRunner.Context context =
          new SweepRunner.Context(
              line -> terminal.err().println(TerminalText.plain(line)),
              new PlanApproval(terminal, sweep.drill(), options.yes(), signals::received),
              signals::received,
              terminal.environment());
      SweepRunner.Outcome outcome;
      try {
        outcome = new SweepRunner(sweep, out, options.keep(), context).run();
      } catch (UsageException refusal) {
        terminal.err().println(refusal.getMessage());
        return signals.exitCode().orElse(ExitCode.NOT_STARTED.code);
      }
      terminal.out().println(outcome.summary());
      terminal.out().println("\nResults: " + out.resolve("sweep.html"));
      if (!outcome.kept().isEmpty()) {
        terminal.out().println("Kept on the servers; to remove it:");
        outcome
            .kept()
            .forEach(run ->
                terminal.out().println("  lagdrill clean " + ShellQuoting.quote(run.toString())));
      }
      return signals.exitCode().orElse(ExitCode.of(outcome.verdict()).code);
    }
  }

  private @Nullable Rate target() {
    return targetRate == null ? null : OptionParser.parse("--target-rate", targetRate, Rate::parse);
  }
}

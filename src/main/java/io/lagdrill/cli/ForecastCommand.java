package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.ForecastScenario;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Workload;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.ForecastReport;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Says how long another recovery would take, from a finished run.")
final class ForecastCommand implements Callable<Integer> {
  private static final long LARGEST_BACKLOG = 1_000_000_000_000_000L;

  private final Terminal terminal;

  @Parameters(index = "0", paramLabel = "RUN", description = "The run directory.")
  private Path run;

  @Option(
      names = "--backlog",
      paramLabel = "N",
      description = "The lag of the group furthest behind, such as 120M. Default: the drill's.")
  private @Nullable String backlog;

  @Option(
      names = "--rate",
      paramLabel = "R",
      description = "Live traffic, such as 15k/s, 100%% of normal, or 0. Default: the drill's.")
  private @Nullable String rate;

  @Option(
      names = "--consumers",
      paramLabel = "GROUP=N",
      description = "Another number of consumers for a group. May be repeated.")
  private Map<String, Integer> consumers = new LinkedHashMap<>();

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  ForecastCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Analysis analysis = Analysis.of(new RunDirectory(run).read());
    Optional<String> lack = analysis.model().lack();
    if (lack.isPresent()) {
      throw new UsageException("nothing can be forecast from " + run + ": " + lack.get());
    }
    ForecastReport report =
        new ForecastReport(analysis, scenario(analysis.view(), analysis.model().drilled()));
    terminal.out().println(json ? report.json() : report.text());
    return ExitCode.PASS.code;
  }

  private ForecastScenario scenario(RunView view, ForecastScenario drilled) {
    double messages =
        backlog == null
            ? drilled.backlog()
            : (double) OptionParser.parse("--backlog", backlog, Count::parse).value();
    if (messages < 1 || messages > LARGEST_BACKLOG) {
      throw new UsageException("--backlog must be from 1 to 1e15, such as 120M");
    }
    Rate traffic = rate == null ? drilled.rate() : OptionParser.parse("--rate", rate, Rate::parse);
    Workload workload = view.drill().workload();
    if (!(workload.perSecond(traffic, workload.shares()) <= 1e9)) {
      throw new UsageException(
          "--rate must be a rate of at most 1G/s, such as 15k/s; nothing catches up with max");
    }
    consumers.forEach(
        (group, count) -> {
          if (!view.groups().contains(group)) {
            throw new UsageException(
                "--consumers: the run has no group \"%s\"; it has %s"
                    .formatted(group, String.join(", ", view.groups())));
          }
          if (count < 1) {
            throw new UsageException("--consumers: " + group + " needs at least 1");
          }
        });
    return new ForecastScenario(messages, traffic, true, true, consumers);
  }
}

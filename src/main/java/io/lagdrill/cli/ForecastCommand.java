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
import io.lagdrill.report.text.AssumptionText;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code forecast} command, which simulates another recovery on a finished run's model. */
@Command(description = "Says how long another recovery would take, from a finished run.")
final class ForecastCommand implements Callable<Integer> {
  private static final long MAX_BACKLOG = 1_000_000_000_000_000L;
  private static final double MAX_MESSAGES_PER_SECOND = 1e9;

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
    Optional<String> missingData = analysis.model().missingData().map(AssumptionText::of);
    if (missingData.isPresent()) {
      throw new UsageException("nothing can be forecast from " + run + ": " + missingData.get());
    }
    ForecastReport report =
        new ForecastReport(analysis, scenario(analysis.view(), analysis.model().drillScenario()));
    terminal.out().println(json ? report.json() : report.text());
    return ExitCode.PASS.code;
  }

  private ForecastScenario scenario(RunView view, ForecastScenario defaults) {
    double messages =
        backlog == null
            ? defaults.backlog()
            : (double) OptionParser.parse("--backlog", backlog, Count::parse).value();
    if (messages < 1 || messages > MAX_BACKLOG) {
      throw new UsageException("--backlog must be from 1 to 1e15, such as 120M");
    }
    Rate traffic = rate == null ? defaults.rate() : OptionParser.parse("--rate", rate, Rate::parse);
    Workload workload = view.drill().workload();
    if (!(workload.perSecond(traffic, workload.shares()) <= MAX_MESSAGES_PER_SECOND)) {
      throw new UsageException(
          "--rate must be a rate of at most 1G/s, such as 15k/s; it cannot be max, because no group"
              + " could catch up");
    }
    consumers.forEach(
        (group, count) -> {
          if (!view.groups().contains(group)) {
            throw new UsageException(
                "--consumers: the run has no group \"%s\"; it has %s"
                    .formatted(group, String.join(", ", view.groups())));
          }
          if (count < 1) {
            throw new UsageException("--consumers: " + group + " needs at least 1 consumer");
          }
        });
    return new ForecastScenario(messages, traffic, true, true, consumers);
  }
}

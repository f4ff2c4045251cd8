package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.Scenario;
import io.lagdrill.drill.Workload;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.ForecastReport;
import io.lagdrill.unit.Count;
import io.lagdrill.unit.Rate;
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
      throw new Refusal("nothing can be forecast from " + run + ": " + lack.get());
    }
    ForecastReport report =
        new ForecastReport(analysis, scenario(analysis.facts(), analysis.model().drilled()));
    terminal.out().println(json ? report.json() : report.text());
    return Exit.PASS.code;
  }

  private Scenario scenario(Facts facts, Scenario drilled) {
    double messages =
        backlog == null
            ? drilled.backlog()
            : (double) Typing.parse("--backlog", backlog, Count::parse).value();
    if (messages < 1 || messages > LARGEST_BACKLOG) {
      throw new Refusal("--backlog must be from 1 to 1e15, such as 120M");
    }
    Rate traffic = rate == null ? drilled.rate() : Typing.parse("--rate", rate, Rate::parse);
    Workload workload = facts.drill().workload();
    if (!(workload.perSecond(traffic, workload.shares()) <= 1e9)) {
      throw new Refusal(
          "--rate must be a rate of at most 1G/s, such as 15k/s; nothing catches up with max");
    }
    consumers.forEach(
        (group, count) -> {
          if (!facts.groups().contains(group)) {
            throw new Refusal(
                "--consumers: the run has no group \"%s\"; it has %s"
                    .formatted(group, String.join(", ", facts.groups())));
          }
          if (count < 1) {
            throw new Refusal("--consumers: " + group + " needs at least 1");
          }
        });
    return new Scenario(messages, traffic, true, true, consumers);
  }
}

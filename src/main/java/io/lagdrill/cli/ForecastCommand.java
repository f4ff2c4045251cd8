package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.Forecast;
import io.lagdrill.analysis.capacity.ForecastScenario;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Workload;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.json.ForecastJson;
import io.lagdrill.report.json.JsonOutput;
import io.lagdrill.report.text.AssumptionText;
import io.lagdrill.report.text.ForecastText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code forecast} command, which simulates another recovery on a finished run's model. */
@Command(
    description =
        "Says, from a finished run, how long another recovery would take and whether it loses"
            + " data.")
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
      names = "--outage",
      paramLabel = "TIME",
      description =
          "Takes the backlog from an outage of the consumers, such as 4h. Exits with 0 if the"
              + " pipeline survives it, 1 if not, and 4 if the run cannot tell.")
  private @Nullable String outage;

  @Option(
      names = "--budget",
      paramLabel = "TIME",
      description = "The time allowed for catching up. Default: the drill's.")
  private @Nullable String budget;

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
    if (analysis.view().drill().search().isPresent()) {
      throw new UsageException(
          run
              + " is a search for the safe rate, which has no recovery to forecast from. Its report"
              + " gives the recovery time and the longest outage at that rate.");
    }
    Optional<String> missingData = analysis.model().missingData().map(AssumptionText::of);
    if (missingData.isPresent()) {
      throw new UsageException("nothing can be forecast from " + run + ": " + missingData.get());
    }
    if (outage != null && analysis.view().smoke()) {
      throw new UsageException(
          run + " is a smoke run, whose traffic and rates say nothing about an outage");
    }
    RecoveryModel model = analysis.model();
    Forecast forecast =
        Forecast.of(
            model,
            scenario(analysis.view(), model.drillScenario()),
            budget == null ? model.budgetSeconds() : Seconds.of(time("--budget", budget)));
    terminal
        .out()
        .println(
            json
                ? JsonOutput.indented(ForecastJson.of(forecast, analysis.caveats()))
                : new ForecastText(forecast).terminal(analysis.caveats()));
    return (outage == null ? ExitCode.PASS : ExitCode.of(forecast.survival())).code;
  }

  private static Duration time(String option, String text) {
    Duration time = OptionParser.parse(option, text, Seconds::parse);
    if (time.toSeconds() < 1) {
      throw new UsageException(option + " must be 1s or more, such as 4h");
    }
    return time;
  }

  private ForecastScenario scenario(RunView view, ForecastScenario defaults) {
    if (outage != null && backlog != null) {
      throw new UsageException("give --outage or --backlog, not both: an outage sets the backlog");
    }
    Rate traffic =
        rate == null
            ? (outage == null ? defaults.rate() : ForecastScenario.NORMAL_TRAFFIC)
            : OptionParser.parse("--rate", rate, Rate::parse);
    Workload workload = view.drill().workload();
    if (outage != null && !Double.isFinite(workload.normalPerSecond())) {
      throw new UsageException(
          "--outage needs normal traffic, and this run's workload.rate is max; give --backlog"
              + " instead");
    }
    if (!(workload.perSecond(traffic, workload.shares()) <= MAX_MESSAGES_PER_SECOND)) {
      throw new UsageException(
          "--rate must be a rate of at most 1G/s, such as 15k/s; it cannot be max, because no group"
              + " could catch up");
    }
    consumers.forEach((group, count) -> {
      if (!view.groups().contains(group)) {
        throw new UsageException(
            "--consumers: the run has no group \"%s\"; it has %s"
                .formatted(group, String.join(", ", view.groups())));
      }
      if (count < 1) {
        throw new UsageException("--consumers: " + group + " needs at least 1 consumer");
      }
    });
    if (outage != null) {
      return ForecastScenario.ofOutage(view.drill(), time("--outage", outage), traffic, consumers);
    }
    double messages =
        backlog == null
            ? defaults.backlog()
            : (double) OptionParser.parse("--backlog", backlog, Count::parse).value();
    if (messages < 1 || messages > MAX_BACKLOG) {
      throw new UsageException("--backlog must be from 1 to 1e15, such as 120M");
    }
    return new ForecastScenario(messages, null, traffic, true, true, consumers);
  }
}

package io.lagdrill.report;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.ForecastScenario;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Workload;
import io.lagdrill.report.html.Table;
import io.lagdrill.report.json.JsonOutput;
import io.lagdrill.report.json.JsonReport;
import io.lagdrill.report.text.AssumptionText;
import io.lagdrill.report.text.CapacityText;
import io.lagdrill.report.text.RiskText;
import io.lagdrill.report.text.TerminalText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The output of {@code lagdrill forecast}, as text for a terminal or as JSON. */
public final class ForecastReport {
  private final RunView view;
  private final RecoveryModel model;
  private final List<Risk> caveats;
  private final ForecastScenario scenario;
  private final Map<String, CapacityFigure> times;

  /** The JSON document. Its keys and their order are a public format. */
  private record Json(
      int format,
      String run,
      double backlog,
      double rate,
      double budgetSeconds,
      double recoverySeconds,
      Map<String, GroupJson> groups,
      List<String> assumptions) {}

  private record GroupJson(
      int consumers,
      long peakLag,
      double recoverySeconds,
      double recoverySecondsLow,
      double recoverySecondsHigh,
      @Nullable Boolean catchesUp,
      String basis,
      @Nullable String boundBy) {}

  public ForecastReport(Analysis analysis, ForecastScenario scenario) {
    view = analysis.view();
    model = analysis.model();
    this.scenario = scenario;
    times = model.forecast(scenario);
    caveats = analysis.caveats();
  }

  private CapacityFigure slowest() {
    return times.values().stream()
        .filter(CapacityFigure::isKnown)
        .max(Comparator.comparingDouble(CapacityFigure::value))
        .orElseThrow();
  }

  private double trafficPerSecond() {
    Workload workload = view.drill().workload();
    return workload.perSecond(scenario.rate(), workload.shares());
  }

  private int consumers(String group) {
    return scenario.consumers().getOrDefault(group, view.consumers(group));
  }

  private double backlog(String group) {
    return scenario.backlog() * model.lagShare(group);
  }

  private Optional<String> bottleneck(String group) {
    return model.bottleneck(group).map(CapacityText::bottleneck);
  }

  private List<String> assumptions() {
    List<String> lines = new ArrayList<>(AssumptionText.ofModel(model));
    for (String group : scenario.consumers().keySet()) {
      if (consumers(group) > view.consumers(group)) {
        lines.add(AssumptionText.ofAddedConsumers(model, group));
      }
    }
    caveats.forEach(risk -> lines.add("%s (%s).".formatted(RiskText.title(risk), risk.id().key())));
    return lines;
  }

  private String headline() {
    CapacityFigure slowest = slowest();
    double budget = model.budgetSeconds();
    String comparison =
        slowest.value() > budget ? "over" : slowest.high() > budget ? "close to" : "within";
    return "A backlog of %s %s %s."
        .formatted(
            HumanFormat.count(scenario.backlog()),
            trafficPerSecond() == 0
                ? "with producers stopped"
                : "under " + HumanFormat.rate(trafficPerSecond()) + " of traffic",
            slowest.kind() == CapacityFigure.Kind.NUMBER
                ? "recovers in about %s, %s the budget of %s"
                    .formatted(CapacityText.value(slowest), comparison, HumanFormat.seconds(budget))
                : CapacityText.value(slowest));
  }

  public String text() {
    TerminalText text = new TerminalText();
    text.line("", headline());
    Table table =
        Table.of(
            "group", "consumers", "backlog", "recovery", "range", "basis", "bound in the drill by");
    times.forEach(
        (group, time) ->
            table.row(
                group,
                consumers(group),
                HumanFormat.count(backlog(group)),
                CapacityText.value(time),
                CapacityText.range(time),
                CapacityText.basis(time),
                bottleneck(group).orElse("")));
    text.gap().table("  ", table.texts()).gap().line("", "It assumes:");
    assumptions().forEach(line -> text.line("  - ", line));
    return text.toString();
  }

  public String json() {
    return JsonOutput.indented(
        new Json(
            JsonReport.FORMAT,
            view.stored().header().run(),
            scenario.backlog(),
            trafficPerSecond(),
            model.budgetSeconds(),
            slowest().value(),
            JsonOutput.byName(times.keySet(), this::groupJson),
            assumptions()));
  }

  private GroupJson groupJson(String group) {
    CapacityFigure time = requireNonNull(times.get(group));
    return new GroupJson(
        consumers(group),
        Math.round(backlog(group)),
        time.value(),
        time.low(),
        time.high(),
        time.isKnown() ? Double.isFinite(time.value()) : null,
        time.basis().key(),
        bottleneck(group).orElse(null));
  }
}

package io.lagdrill.report;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.ForecastScenario;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Workload;
import io.lagdrill.report.html.Table;
import io.lagdrill.report.json.JsonReport;
import io.lagdrill.report.json.JsonTree;
import io.lagdrill.report.text.ReportFormats;
import io.lagdrill.report.text.RiskText;
import io.lagdrill.report.text.TerminalText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A what-if, for a terminal or as JSON. */
public final class ForecastReport {
  private final RunView view;
  private final RecoveryModel model;
  private final List<Risk> caveats;
  private final ForecastScenario scenario;
  private final Map<String, CapacityFigure> times;

  public ForecastReport(Analysis analysis, ForecastScenario scenario) {
    view = analysis.view();
    model = analysis.model();
    this.scenario = scenario;
    times = model.forecast(scenario);
    caveats = analysis.caveats();
  }

  private CapacityFigure slowest() {
    return times.values().stream()
        .filter(time -> !Double.isNaN(time.value()))
        .max(Comparator.comparingDouble(CapacityFigure::value))
        .orElseThrow();
  }

  private double traffic() {
    Workload workload = view.drill().workload();
    return workload.perSecond(scenario.rate(), workload.shares());
  }

  private int consumers(String group) {
    return scenario.consumers().getOrDefault(group, view.consumers(group));
  }

  private List<String> assumptions() {
    List<String> lines = new ArrayList<>(model.assumptions());
    for (String group : scenario.consumers().keySet()) {
      if (consumers(group) > view.consumers(group)) {
        lines.add(
            "More consumers speed %s up as far as its partitions allow. If a server set its pace, only the low end of the range has them help."
                .formatted(group));
      }
    }
    caveats.forEach(risk -> lines.add("%s (%s).".formatted(RiskText.title(risk), risk.id().key())));
    return lines;
  }

  public String text() {
    CapacityFigure slowest = slowest();
    double budget = model.budget();
    String against =
        slowest.value() > budget ? "over" : slowest.high() > budget ? "close to" : "within";
    TerminalText text = new TerminalText();
    text.line(
        "",
        "A backlog of %s %s %s."
            .formatted(
                HumanFormat.count(scenario.backlog()),
                traffic() == 0
                    ? "with producers stopped"
                    : "under " + HumanFormat.rate(traffic()) + " of traffic",
                slowest.instead().isEmpty()
                    ? "recovers in about %s, %s the budget of %s"
                        .formatted(
                            ReportFormats.value(slowest), against, HumanFormat.seconds(budget))
                    : slowest.instead()));
    Table table =
        Table.of(
            "group", "consumers", "backlog", "recovery", "range", "basis", "bound in the drill by");
    times.forEach(
        (group, time) ->
            table.row(
                group,
                consumers(group),
                HumanFormat.count(scenario.backlog() * model.part(group)),
                ReportFormats.value(time),
                ReportFormats.range(time),
                Double.isNaN(time.value()) ? "" : time.basis().key(),
                model.bound(group).map(Bottleneck::words).orElse("")));
    text.gap().table("  ", table.texts()).gap().line("", "It assumes:");
    assumptions().forEach(line -> text.line("  - ", line));
    return text.toString();
  }

  public String json() {
    return JsonTree.json(
        JsonTree.of(
            "format", JsonReport.FORMAT,
            "run", view.stored().header().run(),
            "backlog", scenario.backlog(),
            "rate", traffic(),
            "budget_seconds", model.budget(),
            "recovery_seconds", slowest().value(),
            "groups", JsonTree.byName(times.keySet(), this::group),
            "assumptions", assumptions()),
        true);
  }

  private Object group(String name) {
    CapacityFigure time = requireNonNull(times.get(name));
    return JsonTree.of(
        "consumers", consumers(name),
        "peak_lag", Math.round(scenario.backlog() * model.part(name)),
        "recovery_seconds", time.value(),
        "recovery_seconds_low", time.low(),
        "recovery_seconds_high", time.high(),
        "catches_up", Double.isNaN(time.value()) ? null : Double.isFinite(time.value()),
        "basis", time.basis().key(),
        "bound_by", model.bound(name).map(Bottleneck::words));
  }
}

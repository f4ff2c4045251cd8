package io.lagdrill.report;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Bound;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.Figure;
import io.lagdrill.analysis.Model;
import io.lagdrill.analysis.Risk;
import io.lagdrill.analysis.Scenario;
import io.lagdrill.drill.Workload;
import io.lagdrill.unit.Human;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A what-if, for a terminal or as JSON. */
public final class ForecastReport {
  private final Facts facts;
  private final Model model;
  private final List<Risk> caveats;
  private final Scenario scenario;
  private final Map<String, Figure> times;

  public ForecastReport(Analysis analysis, Scenario scenario) {
    facts = analysis.facts();
    model = analysis.model();
    this.scenario = scenario;
    times = model.forecast(scenario);
    caveats = analysis.caveats();
  }

  private Figure slowest() {
    return times.values().stream()
        .filter(time -> !Double.isNaN(time.value()))
        .max(Comparator.comparingDouble(Figure::value))
        .orElseThrow();
  }

  private double traffic() {
    Workload workload = facts.drill().workload();
    return workload.perSecond(scenario.rate(), workload.shares());
  }

  private int consumers(String group) {
    return scenario.consumers().getOrDefault(group, facts.consumers(group));
  }

  private List<String> assumptions() {
    List<String> lines = new ArrayList<>(model.assumptions());
    for (String group : scenario.consumers().keySet()) {
      if (consumers(group) > facts.consumers(group)) {
        lines.add(
            "More consumers speed %s up as far as its partitions allow. If a server set its pace, only the low end of the range has them help."
                .formatted(group));
      }
    }
    caveats.forEach(risk -> lines.add("%s (%s).".formatted(risk.title(), risk.id().key())));
    return lines;
  }

  public String text() {
    Figure slowest = slowest();
    double budget = model.budget();
    String against =
        slowest.value() > budget ? "over" : slowest.high() > budget ? "close to" : "within";
    Text text = new Text();
    text.line(
        "",
        "A backlog of %s %s %s."
            .formatted(
                Human.count(scenario.backlog()),
                traffic() == 0
                    ? "with producers stopped"
                    : "under " + Human.rate(traffic()) + " of traffic",
                slowest.instead().isEmpty()
                    ? "recovers in about %s, %s the budget of %s"
                        .formatted(Words.value(slowest), against, Human.seconds(budget))
                    : slowest.instead()));
    Table table =
        Table.of(
            "group", "consumers", "backlog", "recovery", "range", "basis", "bound in the drill by");
    times.forEach(
        (group, time) ->
            table.row(
                group,
                consumers(group),
                Human.count(scenario.backlog() * model.part(group)),
                Words.value(time),
                Words.range(time),
                Double.isNaN(time.value()) ? "" : time.basis().key(),
                model.bound(group).map(Bound::words).orElse("")));
    text.gap().table("  ", table.texts()).gap().line("", "It assumes:");
    assumptions().forEach(line -> text.line("  - ", line));
    return text.toString();
  }

  public String json() {
    return Tree.json(
        Tree.of(
            "format", JsonReport.FORMAT,
            "run", facts.run().header().run(),
            "backlog", scenario.backlog(),
            "rate", traffic(),
            "budget_seconds", model.budget(),
            "recovery_seconds", slowest().value(),
            "groups", Tree.byName(times.keySet(), this::group),
            "assumptions", assumptions()),
        true);
  }

  private Object group(String name) {
    Figure time = requireNonNull(times.get(name));
    return Tree.of(
        "consumers", consumers(name),
        "peak_lag", Math.round(scenario.backlog() * model.part(name)),
        "recovery_seconds", time.value(),
        "recovery_seconds_low", time.low(),
        "recovery_seconds_high", time.high(),
        "catches_up", Double.isNaN(time.value()) ? null : Double.isFinite(time.value()),
        "basis", time.basis().key(),
        "bound_by", model.bound(name).map(Bound::words));
  }
}

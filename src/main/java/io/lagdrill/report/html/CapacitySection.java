package io.lagdrill.report.html;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.ResourceNeed;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.TimeBreakdown;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.report.text.AssumptionText;
import io.lagdrill.report.text.CapacityConclusions;
import io.lagdrill.report.text.CapacityText;
import io.lagdrill.report.text.LimitText;
import java.util.ArrayList;
import java.util.List;

/** The capacity section of a report: each group's limits, the recovery curve, and the needs. */
record CapacitySection(RunView view, CapacityEstimate capacity) {
  CapacitySection(Analysis analysis) {
    this(analysis.view(), analysis.capacity());
  }

  /** Returns the conclusions for the top of the page. */
  List<String> conclusions() {
    return CapacityConclusions.of(capacity);
  }

  void addTo(Page page) {
    page.heading("Capacity");
    if (capacity.groups().values().stream().noneMatch(group -> group.rate().isKnown())) {
      page.paragraph("Not measured: " + assumption(capacity.overall().rate()) + ".");
    } else {
      page.paragraph(
          "A measured figure happened in this run. A modelled one is the model's answer for up to "
              + CapacityFigure.MAX_MODELLED_SCALE
              + " times its backlog, and an extrapolated one for more. A declared one rests on a"
              + " setting.");
      page.add(limits());
      capacity.curve().ifPresent(curve -> page.add(curve(curve)));
    }
    page.table("Where the consumers' time went", time());
    page.table("Limits of storage", storage());
    double growth = view.drill().forecast().growth().value();
    page.table(
        "What it takes to recover from "
            + (view.drill().forecast().outage() == null ? "the drill's backlog" : "the outage")
            + " within the budget, under normal traffic"
            + (growth > 0 ? ", after " + HumanFormat.share(growth) + " growth" : ""),
        needs());
    List<String> assumptions = AssumptionText.ofModel(capacity.model());
    if (!assumptions.isEmpty()) {
      page.add(new Block.Subheading("What the model assumes"));
      page.add(new Block.Bullets(assumptions));
    }
  }

  private static Table.Cell cell(CapacityFigure figure) {
    Tone tone =
        switch (figure.kind()) {
          case NUMBER, AT_LEAST, NO_STEPS -> Tone.PLAIN;
          case NEVER_CATCHES_UP -> Tone.BAD;
          case NOT_MEASURED -> Tone.MUTED;
        };
    return new Table.Cell(CapacityText.value(figure), tone, CapacityText.rangeAndBasis(figure));
  }

  private static String assumption(CapacityFigure figure) {
    return AssumptionText.of(figure.assumption());
  }

  private Table time() {
    Table table = Table.of("Group", "In its recovery", "Postgres meanwhile");
    for (String group : view.groups()) {
      TimeBreakdown.ofRecovery(view, group)
          .ifPresent(time ->
              table.row(
                  group,
                  LimitText.time(time),
                  LimitText.background(view, view.slowest(group).orElseThrow())));
    }
    return table;
  }

  private Table storage() {
    Table table = Table.of("Limit", "Largest backlog", "Assumes");
    table.row("Broker disk", cell(capacity.disk()), assumption(capacity.disk()));
    table.row("Retention", cell(capacity.retention()), assumption(capacity.retention()));
    return table;
  }

  private Table needs() {
    Table table = Table.of("Need", "For", "Needed", "Now", "Assumes");
    for (ResourceNeed need : capacity.needs()) {
      table.row(
          CapacityText.resource(need),
          need.group() == null ? "all" : need.group(),
          cell(need.needed()),
          CapacityText.current(need),
          assumption(need.needed()));
    }
    return table;
  }

  private Table limits() {
    Table table =
        Table.of(
            "Group",
            "Drain rate",
            "Bound by",
            "Largest backlog, producers stopped",
            "Largest backlog, normal traffic",
            "Longest outage",
            "Cost of the soft landing");
    capacity
        .groups()
        .forEach((group, limits) -> addRow(table, group, limits, CapacityText.bottleneck(limits)));
    if (capacity.groups().size() > 1) {
      addRow(table, "Overall", capacity.overall(), CapacityText.overallBottleneck(capacity));
    }
    return table;
  }

  private static void addRow(
      Table table, String name, CapacityEstimate.Limits limits, String bottleneck) {
    table.row(
        name,
        cell(limits.rate()),
        bottleneck,
        cell(limits.backlogStopped()),
        cell(limits.backlogLive()),
        cell(limits.longestOutage()),
        cell(limits.stepCost()));
  }

  private Charts curve(CapacityEstimate.Curve curve) {
    List<Charts.Line> lines = new ArrayList<>();
    curve
        .times()
        .forEach((traffic, times) -> {
          if (times.stream().skip(1).anyMatch(time -> Double.isFinite(time.value()))) {
            lines.add(
                new Charts.Line(
                    CapacityText.traffic(traffic),
                    Dimension.SECONDS,
                    lines.size(),
                    Charts.Style.SOLID,
                    times.stream().map(CapacityFigure::value).toList(),
                    times.stream().map(CapacityFigure::low).toList(),
                    times.stream().map(CapacityFigure::high).toList()));
          }
        });
    view.slowest()
        .filter(RecoveryResult::caughtUp)
        .ifPresent(slowest ->
            lines.add(
                new Charts.Line(
                    "this drill",
                    Dimension.SECONDS,
                    Charts.Line.GREY,
                    Charts.Style.DOTS,
                    curve.backlogs().stream()
                        .map(backlog ->
                            backlog == curve.drillBacklog() ? slowest.seconds() : Double.NaN)
                        .toList())));
    Charts.Chart chart =
        new Charts.Chart(
            "Recovery time against backlog",
            "The slowest group, without faults. The bands are the ranges.",
            Dimension.SECONDS,
            true,
            lines,
            List.of(
                new Charts.Limit(
                    "budget " + HumanFormat.seconds(capacity.budgetSeconds()),
                    capacity.budgetSeconds())));
    return new Charts(
        "backlog", Dimension.COUNT, curve.backlogs(), List.of(chart), List.of(), List.of());
  }
}

package io.lagdrill.report.html;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.report.text.ReportFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How much more the system could take, in sentences, tables and a curve. */
record CapacitySection(RunView view, CapacityEstimate capacity) {
  CapacitySection(Analysis analysis) {
    this(analysis.view(), analysis.capacity());
  }

  /** The conclusions, for the top of the page. */
  List<String> answers() {
    List<String> answers = new ArrayList<>();
    CapacityEstimate.Limits all = capacity.overall();
    if (view.smoke() || all.stopped().basis() == CapacityFigure.Basis.NOT_MEASURED) {
      return answers;
    }
    answers.add("The pace was set by %s.".formatted(all.bound()));
    answers.add(
        "With producers stopped, a backlog of %s recovers within the %s budget%s."
            .formatted(
                about(all.stopped()),
                HumanFormat.seconds(capacity.budget()),
                brackets(all.stopped())));
    String traffic =
        "Under normal traffic of " + HumanFormat.rate(view.drill().workload().normalPerSecond());
    if (all.live().instead().equals(CapacityFigure.NEVER)) {
      answers.add(
          traffic
              + " it never catches up, so no outage is survivable without holding producers back.");
    } else if (all.live().instead().isEmpty()) {
      answers.add(
          "%s, %s does%s, and consumers can be down for %s%s."
              .formatted(
                  traffic,
                  about(all.live()),
                  brackets(all.live()),
                  about(all.outage()),
                  brackets(all.outage())));
    }
    return answers;
  }

  private static String about(CapacityFigure figure) {
    return (figure.instead().isEmpty() ? "about " : "") + ReportFormats.value(figure);
  }

  private static String brackets(CapacityFigure figure) {
    String note = note(figure);
    return note.isEmpty() ? "" : " (" + note + ")";
  }

  private static String note(CapacityFigure figure) {
    return Stream.of(
            ReportFormats.range(figure),
            figure.basis() == CapacityFigure.Basis.NOT_MEASURED ? "" : figure.basis().key())
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }

  private static Table.Cell cell(CapacityFigure figure) {
    Tone tone =
        figure.basis() == CapacityFigure.Basis.NOT_MEASURED
            ? Tone.MUTED
            : figure.instead().equals(CapacityFigure.NEVER) ? Tone.BAD : Tone.PLAIN;
    return new Table.Cell(ReportFormats.value(figure), tone, note(figure));
  }

  void addTo(Page page) {
    page.heading("Capacity");
    if (capacity.groups().values().stream()
        .allMatch(group -> group.rate().basis() == CapacityFigure.Basis.NOT_MEASURED)) {
      page.paragraph("Not measured: " + capacity.overall().rate().assumes() + ".");
    } else {
      page.paragraph(
          "Measured figures come from this run or from a model of it, up to 10 times its backlog;"
              + " past that they are extrapolated. Declared ones rest on a setting.");
      page.add(limits());
      capacity.curve().ifPresent(curve -> page.add(curve(curve)));
    }
    Table storage = Table.of("Limit", "Largest backlog", "Assumes");
    storage.row("Broker disk", cell(capacity.disk()), capacity.disk().assumes());
    storage.row("Retention", cell(capacity.retention()), capacity.retention().assumes());
    page.table("Limits of storage", storage);
    Table needs = Table.of("Need", "For", "Needed", "Now", "Assumes");
    capacity
        .needs()
        .forEach(
            need ->
                needs.row(
                    need.what(),
                    need.group() == null ? "all" : need.group(),
                    cell(need.figure()),
                    need.now(),
                    need.figure().assumes()));
    double growth = view.drill().forecast().growth().value();
    page.table(
        "What it takes to meet the budget under normal traffic"
            + (growth > 0 ? ", after " + HumanFormat.share(growth) + " growth" : ""),
        needs);
    if (!capacity.assumptions().isEmpty()) {
      page.add(new Block.Subheading("What the model assumes"));
      page.add(new Block.Bullets(capacity.assumptions()));
    }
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
    BiConsumer<String, CapacityEstimate.Limits> row =
        (name, limits) ->
            table.row(
                name,
                cell(limits.rate()),
                limits.bound(),
                cell(limits.stopped()),
                cell(limits.live()),
                cell(limits.outage()),
                cell(limits.landing()));
    capacity.groups().forEach(row);
    if (capacity.groups().size() > 1) {
      row.accept("Overall", capacity.overall());
    }
    return table;
  }

  private Charts curve(CapacityEstimate.Curve curve) {
    List<Charts.Line> lines = new ArrayList<>();
    curve
        .times()
        .forEach(
            (traffic, times) -> {
              if (times.stream().skip(1).anyMatch(time -> Double.isFinite(time.value()))) {
                lines.add(
                    new Charts.Line(
                        traffic,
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
        .ifPresent(
            slowest ->
                lines.add(
                    new Charts.Line(
                        "this drill",
                        Dimension.SECONDS,
                        Charts.Line.GREY,
                        Charts.Style.DOTS,
                        curve.backlogs().stream()
                            .map(
                                backlog ->
                                    backlog == curve.drilled() ? slowest.spent() : Double.NaN)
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
                    "budget " + HumanFormat.seconds(capacity.budget()), capacity.budget())));
    return new Charts(
        "backlog", Dimension.COUNT, curve.backlogs(), List.of(chart), List.of(), List.of());
  }
}

package io.lagdrill.report.html;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.TuningPeriod;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.report.text.ReportFormats;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The timeline of a run, and what its faults and its tuning did. */
record TimelineSection(Analysis analysis, RunView view) {
  private static final int MOST_OF_A_TYPE = 150;

  /** The first of each type, so that a guard that flaps cannot bury a fault. */
  static List<TimelineEvent> shown(RunView view) {
    Map<TimelineEvent.Type, Integer> seen = new EnumMap<>(TimelineEvent.Type.class);
    return view.stored().events().stream()
        .filter(event -> seen.merge(event.type(), 1, Integer::sum) <= MOST_OF_A_TYPE)
        .toList();
  }

  void addTo(Page page) {
    page.heading("Timeline");
    Table table = Table.of("At", "UTC", "Type", "Event");
    List<TimelineEvent> shown = shown(view);
    for (TimelineEvent event : shown) {
      Tone tone =
          switch (event.type()) {
            case BREAKER, FAULT -> Tone.BAD;
            case GUARD, REBALANCE -> Tone.WARN;
            case PHASE, STEP, NOTE -> Tone.MUTED;
          };
      table.row(
          HumanFormat.seconds(Math.rint(event.elapsed())),
          new Table.Cell(ReportFormats.clock(view, event.elapsed()), Tone.MUTED),
          new Table.Cell(event.type().key(), tone),
          event.text());
    }
    page.add(table);
    int left = view.stored().events().size() - shown.size();
    if (left > 0) {
      page.paragraph(HumanFormat.exact(left) + " more events are in report.json.");
    }
    page.table("What each fault cost", faults());
    page.table("Rates between ctl set changes", stretches());
  }

  private Table faults() {
    Table table =
        Table.of(
            "Fault",
            "At",
            "Lasted",
            "Noticed after",
            "Back to full rate",
            "Rate before",
            "Lowest",
            "Redelivered");
    for (FaultCost cost : analysis.faults()) {
      FaultRecord fault = cost.record();
      Double undone = fault.undone();
      table.row(
          new Table.Cell(
              fault.number() + " " + cost.kind(),
              Tone.PLAIN,
              Objects.requireNonNullElse(fault.target(), "")),
          HumanFormat.seconds(Math.rint(fault.begun())),
          undone == null
              ? new Table.Cell("not undone", Tone.BAD)
              : ReportFormats.seconds(undone - fault.begun()),
          cost.noticed() == null
              ? new Table.Cell("no sign", Tone.MUTED)
              : new Table.Cell(ReportFormats.seconds(cost.noticed()), Tone.PLAIN, cost.noticedBy()),
          back(cost),
          ReportFormats.of(Dimension.RATE, cost.before()),
          ReportFormats.of(Dimension.RATE, cost.lowest()),
          HumanFormat.exact(cost.redelivered()));
    }
    return table;
  }

  private static Table.Cell back(FaultCost cost) {
    Double back = cost.back();
    if (cost.before().isEmpty()) {
      return new Table.Cell("not measured", Tone.MUTED, "nothing was flowing");
    }
    if (back == null) {
      return new Table.Cell("not seen", Tone.WARN, "before the next fault or the end");
    }
    return back == 0
        ? new Table.Cell("never slowed", Tone.PLAIN)
        : new Table.Cell(ReportFormats.seconds(back), Tone.PLAIN, "from its start");
  }

  private Table stretches() {
    Table table = Table.of("Group", "Settings", "From", "To", "Drain rate");
    for (String group : view.groups()) {
      for (TuningPeriod stretch : TuningPeriod.of(view, group)) {
        table.row(
            group,
            stretch.change(),
            HumanFormat.seconds(Math.rint(stretch.from())),
            HumanFormat.seconds(Math.rint(stretch.to())),
            ReportFormats.of(Dimension.RATE, stretch.rate()));
      }
    }
    return table;
  }
}

package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.FaultCost;
import io.lagdrill.analysis.Tuned;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.protocol.Event;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The timeline of a run, and what its faults and its tuning did. */
record Happenings(Analysis analysis, Facts facts) {
  private static final int MOST_OF_A_TYPE = 150;

  /** The first of each type, so that a guard that flaps cannot bury a fault. */
  static List<Event> shown(Facts facts) {
    Map<Event.Type, Integer> seen = new EnumMap<>(Event.Type.class);
    return facts.run().events().stream()
        .filter(event -> seen.merge(event.type(), 1, Integer::sum) <= MOST_OF_A_TYPE)
        .toList();
  }

  void addTo(Page page) {
    page.heading("Timeline");
    Table table = Table.of("At", "UTC", "Type", "Event");
    List<Event> shown = shown(facts);
    for (Event event : shown) {
      Tone tone =
          switch (event.type()) {
            case BREAKER, FAULT -> Tone.BAD;
            case GUARD, REBALANCE -> Tone.WARN;
            case PHASE, STEP, NOTE -> Tone.MUTED;
          };
      table.row(
          Human.seconds(Math.rint(event.elapsed())),
          new Table.Cell(Words.clock(facts, event.elapsed()), Tone.MUTED),
          new Table.Cell(event.type().key(), tone),
          event.text());
    }
    page.add(table);
    int left = facts.run().events().size() - shown.size();
    if (left > 0) {
      page.paragraph(Human.exact(left) + " more events are in report.json.");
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
          Human.seconds(Math.rint(fault.begun())),
          undone == null
              ? new Table.Cell("not undone", Tone.BAD)
              : Words.seconds(undone - fault.begun()),
          cost.noticed() == null
              ? new Table.Cell("no sign", Tone.MUTED)
              : new Table.Cell(Words.seconds(cost.noticed()), Tone.PLAIN, cost.noticedBy()),
          back(cost),
          Words.of(Dimension.RATE, cost.before()),
          Words.of(Dimension.RATE, cost.lowest()),
          Human.exact(cost.redelivered()));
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
        : new Table.Cell(Words.seconds(back), Tone.PLAIN, "from its start");
  }

  private Table stretches() {
    Table table = Table.of("Group", "Settings", "From", "To", "Drain rate");
    for (String group : facts.groups()) {
      for (Tuned stretch : Tuned.of(facts, group)) {
        table.row(
            group,
            stretch.change(),
            Human.seconds(Math.rint(stretch.from())),
            Human.seconds(Math.rint(stretch.to())),
            Words.of(Dimension.RATE, stretch.rate()));
      }
    }
    return table;
  }
}

package io.lagdrill.report.html;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.FaultCharge;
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
import org.jspecify.annotations.Nullable;

/** Adds a run's timeline to its page, with the effects of its faults and of `ctl set`. */
record TimelineSection(Analysis analysis, RunView view) {
  private static final int MAX_EVENTS_PER_TYPE = 150;

  /** Returns the first events of each type, so that a flapping guard cannot crowd out a fault. */
  static List<TimelineEvent> shown(RunView view) {
    Map<TimelineEvent.Type, Integer> seen = new EnumMap<>(TimelineEvent.Type.class);
    return view.stored().events().stream()
        .filter(event -> seen.merge(event.type(), 1, Integer::sum) <= MAX_EVENTS_PER_TYPE)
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
          HumanFormat.wholeSeconds(event.elapsed()),
          new Table.Cell(ReportFormats.clock(view, event.elapsed()), Tone.MUTED),
          new Table.Cell(event.type().key(), tone),
          event.text());
    }
    page.add(table);
    int left = view.stored().events().size() - shown.size();
    if (left > 0) {
      page.paragraph(HumanFormat.exact(left) + " more events are in report.json.");
    }
    page.table("What each fault cost, the worst first", faults());
    page.table("Rates between ctl set changes", tuningPeriods());
  }

  private Table faults() {
    Table table =
        Table.of(
            "Fault",
            "Recovery delayed by",
            "Load not sent",
            "At",
            "Lasted",
            "Noticed after",
            "Back to full rate",
            "Rate before",
            "Lowest",
            "Redelivered");
    for (FaultCharge charge :
        analysis.faults().stream().sorted(FaultCharge.worstFirst()).toList()) {
      FaultCost cost = charge.cost();
      FaultRecord fault = cost.record();
      Double undone = fault.undone();
      table.row(
          new Table.Cell(
              fault.number() + " " + cost.kind().key(),
              Tone.PLAIN,
              Objects.requireNonNullElse(fault.target(), "")),
          charge.recoverySeconds().isPresent()
              ? HumanFormat.wholeSeconds(charge.recoverySeconds().getAsDouble())
              : ReportFormats.UNKNOWN,
          HumanFormat.exact(charge.loadNotSent()),
          HumanFormat.wholeSeconds(fault.begun()),
          undone == null
              ? new Table.Cell("not undone", Tone.BAD)
              : ReportFormats.seconds(undone - fault.begun()),
          firstSign(cost.firstSign()),
          backToFullRate(cost),
          ReportFormats.of(Dimension.RATE, cost.rateBefore()),
          ReportFormats.of(Dimension.RATE, cost.lowestRate()),
          HumanFormat.exact(cost.redelivered()));
    }
    return table;
  }

  private static Table.Cell firstSign(FaultCost.@Nullable Sign sign) {
    if (sign == null) {
      return new Table.Cell("no sign", Tone.MUTED);
    }
    String symptom =
        switch (sign.symptom()) {
          case BREAKER_OPENED -> "the breaker opened";
          case WRITE_FAILED -> "a write failed";
          case GROUP_REBALANCED -> "the group rebalanced";
          case PARTITIONS_OFFLINE -> "partitions went offline";
          case REPLICAS_OUT_OF_SYNC -> "replicas fell out of sync";
          case BROKERS_UNREACHABLE -> "the brokers stopped answering";
          case LOAD_SHORTFALL -> "the load fell short";
        };
    return new Table.Cell(ReportFormats.seconds(sign.afterSeconds()), Tone.PLAIN, symptom);
  }

  private static Table.Cell backToFullRate(FaultCost cost) {
    Double back = cost.recoverySeconds();
    if (cost.rateBefore().isEmpty()) {
      return new Table.Cell("not measured", Tone.MUTED, "nothing was flowing");
    }
    if (back == null) {
      return new Table.Cell("not seen", Tone.WARN, "before the next fault or the end");
    }
    return back == 0
        ? new Table.Cell("never slowed", Tone.PLAIN)
        : new Table.Cell(ReportFormats.seconds(back), Tone.PLAIN, "after the fault began");
  }

  private Table tuningPeriods() {
    Table table = Table.of("Group", "Settings", "From", "To", "Drain rate");
    for (String group : view.groups()) {
      for (TuningPeriod period : TuningPeriod.of(view, group)) {
        table.row(
            group,
            ReportFormats.settings(period),
            HumanFormat.wholeSeconds(period.from()),
            HumanFormat.wholeSeconds(period.to()),
            ReportFormats.of(Dimension.RATE, period.rate()));
      }
    }
    return table;
  }
}

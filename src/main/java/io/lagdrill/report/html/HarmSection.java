package io.lagdrill.report.html;

import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.Harm;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Canary;
import io.lagdrill.report.text.HarmText;
import io.lagdrill.report.text.ReportFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Builds the section on what the recoveries did to everyone else, with charts beside the drain
 * rate.
 */
record HarmSection(RunView view, ChartSection charts) {

  void addTo(Page page) {
    Harm harm = view.harm();
    if (harm.isEmpty() || view.stored().series().size() < 2) {
      return;
    }
    page.heading("Who else was affected");
    page.paragraph(
        HarmText.baseline(harm.periods())
            + " \"During\" is "
            + (view.drill().search().isPresent()
                ? "the hold that confirms the safe rate."
                : "the recovery."));
    page.table("Canaries", canaries(harm));
    page.table(
        "The team's own signals, as the median of their readings",
        changes("Signal", harm.signals()));
    page.table(
        "Groups that kept up: how late their messages were, as the median of each second's p99",
        changes("Group", harm.groups()));
    List<Charts.Chart> all = new ArrayList<>();
    for (CanaryResult canary : harm.canaries()) {
      all.add(
          charts.besideDrainRate(
              Canary.signal(canary.name()),
              Dimension.SECONDS,
              "The 99th percentile of each second. The limit applies to that of any 10 s.",
              canary.limit().stream()
                  .mapToObj(limit -> new Charts.Limit("limit", limit))
                  .toList()));
    }
    Stream.concat(harm.signals().stream(), harm.groups().stream())
        .forEach(change ->
            all.add(charts.besideDrainRate(change.signal(), change.unit(), "", List.of())));
    page.add(charts.overTime(all, false));
  }

  private static Table canaries(Harm harm) {
    List<List<String>> texts = HarmText.canaryTable(harm);
    Table table = Table.ofTexts(texts.stream().limit(1).toList());
    for (int i = 1; i < texts.size(); i++) {
      Tone tone = harm.canaries().get(i - 1).brokeLimit() ? Tone.BAD : Tone.PLAIN;
      table.row(texts.get(i).stream().map(text -> new Table.Cell(text, tone)).toArray());
    }
    return table;
  }

  private static Table changes(String subject, List<Harm.Change> changes) {
    Table table = Table.of(subject, "Before", "During", "Highest during");
    changes.forEach(change ->
        table.row(
            change.name(),
            ReportFormats.of(change.unit(), change.before()),
            ReportFormats.of(change.unit(), change.during()),
            ReportFormats.of(change.unit(), change.highest())));
    return table;
  }
}

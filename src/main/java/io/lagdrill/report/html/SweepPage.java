package io.lagdrill.report.html;

import io.lagdrill.analysis.sweep.SweepPlan;
import io.lagdrill.analysis.sweep.SweepPoint;
import io.lagdrill.analysis.sweep.SweepResults;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.report.text.SweepText;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds the page of a sweep, with its table and its charts. */
public final class SweepPage {
  private SweepPage() {}

  public static String html(SweepResults results) {
    SweepPlan sweep = results.sweep();
    SweepText text = new SweepText(results);
    List<List<String>> table = text.table();
    Page page = new Page(sweep.drill().name(), "A sweep: " + SweepText.outline(sweep));
    page.add(
        new Block.Banner(
            Tone.of(results.verdict()),
            results.recommendation().isPresent() ? "recommended" : "no recommendation",
            text.conclusion(),
            text.notes()));
    Table points = Table.of(Stream.concat(Stream.of("point"), table.getFirst().stream()).toList());
    for (int number = 1; number < table.size(); number++) {
      points.row(Stream.concat(Stream.of(number), table.get(number).stream()).toArray());
    }
    page.add(points);
    page.add(
        new Charts(
            "point",
            Dimension.COUNT,
            IntStream.range(1, table.size()).mapToObj(Double::valueOf).toList(),
            List.of(
                chart("Recovery time", Dimension.SECONDS, sweep, SweepPoint::seconds),
                chart("Drain rate", Dimension.RATE, sweep, SweepPoint::rate)),
            List.of(),
            List.of()));
    return page.html();
  }

  private static Charts.Chart chart(
      String title,
      Dimension unit,
      SweepPlan sweep,
      Function<SweepPoint, Optional<Double>> figure) {
    List<Double> values =
        sweep.points().stream().map(point -> figure.apply(point).orElse(Double.NaN)).toList();
    return new Charts.Chart(
        title,
        "By point, as numbered in the table.",
        unit,
        true,
        List.of(new Charts.Line("median", unit, 0, Charts.Style.JOINED_DOTS, values)),
        List.of());
  }
}

package io.lagdrill.report.html;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.SafeRate;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.HarmPeriods;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchStep;
import io.lagdrill.report.text.HarmText;
import io.lagdrill.report.text.ReportFormats;
import io.lagdrill.report.text.SafeRateText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds the part of a search's page that gives the safe rate and shows how it was found. */
record SearchSection(Analysis analysis, RunView view) {

  void addAnswer(Page page) {
    analysis
        .safeRate()
        .ifPresent(answer -> {
          SafeRateText text = new SafeRateText(view, answer);
          page.add(tiles(answer));
          List<String> sentences = new ArrayList<>(text.conclusions());
          HarmText.conclusion(view).ifPresent(sentence -> sentences.add(1, sentence));
          page.add(new Block.Bullets(sentences));
          page.heading("The safe rate");
          page.add(Table.ofTexts(text.groupTable()));
          page.paragraph(SafeRateText.IN_PRODUCTION);
          text.database().ifPresent(page::paragraph);
          page.paragraph(SafeRateText.SETTINGS);
          page.add(new Block.Code(text.settings()));
        });
  }

  private Block.Tiles tiles(SafeRate answer) {
    List<Block.Tile> tiles = new ArrayList<>();
    tiles.add(
        new Block.Tile(
            "Safe rate",
            HumanFormat.rate(answer.rate()),
            "messages, all groups together",
            Tone.PLAIN));
    tiles.add(
        new Block.Tile(
            "Recovery at this rate",
            Double.isFinite(answer.recoverySeconds())
                ? ReportFormats.seconds(answer.recoverySeconds())
                : "never",
            "from a backlog of %s; the budget is %s"
                .formatted(
                    HumanFormat.count(answer.backlog()),
                    HumanFormat.seconds(answer.budgetSeconds())),
            answer.recoverySeconds() <= answer.budgetSeconds() ? Tone.GOOD : Tone.BAD));
    answer
        .longestOutage()
        .ifPresent(outage ->
            tiles.add(
                new Block.Tile(
                    "Longest outage",
                    outage.seconds() == 0 ? "none" : ReportFormats.seconds(outage.seconds()),
                    "at this rate, under normal traffic",
                    Tone.PLAIN)));
    tiles.add(new HeadlineSection(analysis, view).audit());
    return new Block.Tiles(tiles);
  }

  void addSteps(Page page) {
    List<SearchStep> steps =
        view.search().map(SearchState::steps).orElse(List.of()).stream()
            .filter(step -> step.kind() != SearchStep.Kind.REST)
            .toList();
    if (steps.isEmpty()) {
      return;
    }
    page.heading("The search");
    List<HarmPeriods.Period> periods =
        steps.stream().map(step -> new HarmPeriods.Period(step.from(), step.to())).toList();
    Map<CanaryResult, List<OptionalDouble>> latencies = new LinkedHashMap<>();
    view.harm().canaries().forEach(canary -> latencies.put(canary, canary.p99(view, periods)));
    Table table =
        Table.of(
            Stream.concat(
                    Stream.of("At", "Held for", "Allowed", "Drained", "Result"),
                    latencies.keySet().stream().map(canary -> canary.name() + " p99"))
                .toList());
    for (int i = 0; i < steps.size(); i++) {
      SearchStep step = steps.get(i);
      List<Object> cells =
          new ArrayList<>(
              List.of(
                  HumanFormat.wholeSeconds(step.from()),
                  HumanFormat.wholeSeconds(step.seconds()),
                  HumanFormat.rate(step.allowedRate()),
                  HumanFormat.rate(step.totalRate()),
                  step.passed()
                      ? new Table.Cell("kept", Tone.PLAIN)
                      : new Table.Cell("broke " + step.brokenBy(), Tone.BAD)));
      for (Map.Entry<CanaryResult, List<OptionalDouble>> canary : latencies.entrySet()) {
        cells.add(HarmText.latency(canary.getKey(), canary.getValue().get(i)));
      }
      table.row(cells.toArray());
    }
    page.add(table);
    if (!latencies.isEmpty()) {
      page.add(charts(steps, latencies));
    }
  }

  private static Charts charts(
      List<SearchStep> steps, Map<CanaryResult, List<OptionalDouble>> latencies) {
    List<Integer> byRate =
        IntStream.range(0, steps.size())
            .boxed()
            .sorted(Comparator.comparingDouble(i -> steps.get(i).totalRate()))
            .toList();
    List<Charts.Chart> charts = new ArrayList<>();
    latencies.forEach((canary, values) ->
        charts.add(
            new Charts.Chart(
                canary.name() + " against the drain rate",
                "The 99th percentile of each step.",
                Dimension.SECONDS,
                true,
                List.of(
                    new Charts.Line(
                        "p99",
                        Dimension.SECONDS,
                        0,
                        Charts.Style.DOTS,
                        byRate.stream().map(i -> values.get(i).orElse(Double.NaN)).toList())),
                canary.limit().stream()
                    .mapToObj(limit -> new Charts.Limit("limit", limit))
                    .toList())));
    return new Charts(
        "drain rate",
        Dimension.RATE,
        byRate.stream().map(i -> steps.get(i).totalRate()).toList(),
        charts,
        List.of(),
        List.of());
  }
}

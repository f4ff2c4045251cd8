package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.compare.ComparedMetric;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.report.html.Block;
import io.lagdrill.report.html.ComparisonCharts;
import io.lagdrill.report.html.Page;
import io.lagdrill.report.html.SettingsSection;
import io.lagdrill.report.html.Table;
import io.lagdrill.report.html.Tone;
import io.lagdrill.report.json.ComparisonJson;
import io.lagdrill.report.json.JsonOutput;
import io.lagdrill.report.text.ComparisonText;
import io.lagdrill.report.text.ReportFormats;
import io.lagdrill.report.text.TerminalText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Renders a comparison for a terminal, as JSON and as a page. */
public record ComparisonReport(RunComparison comparison) {
  private static final int MAX_PRINTED_CHANGES = 20;
  private static final String SAME_SETTINGS = "The settings and the rig are the same.";

  private Table runs() {
    Table table = Table.of("run", "began", "id", "drill", "verdict");
    for (Analysis run : comparison.runs()) {
      table.row(
          table.rows().size() + 1,
          ReportFormats.started(run.view()),
          run.view().stored().header().run(),
          run.view().drill().name(),
          new Table.Cell(run.verdict().key(), Tone.of(run.verdict())));
    }
    return table;
  }

  private Table withColumnPerRun(String first, String... last) {
    List<String> heads = new ArrayList<>(List.of(first));
    IntStream.rangeClosed(1, comparison.runs().size())
        .forEach(number -> heads.add("run " + number));
    heads.addAll(List.of(last));
    return Table.of(heads);
  }

  private Table results() {
    Table table = withColumnPerRun("result", "latest change");
    for (ComparedMetric metric : comparison.metrics()) {
      List<Object> row = new ArrayList<>(List.of(ComparisonText.label(metric)));
      for (Analysis run : comparison.runs()) {
        row.add(metric.in(run).isPresent() ? ReportFormats.of(metric.unit(), metric.in(run)) : "-");
      }
      OptionalDouble change = comparison.change(metric);
      String text =
          change.isEmpty() ? "" : "%+d%%".formatted(Math.round(100 * change.getAsDouble()));
      row.add(
          comparison.regressed(metric) ? new Table.Cell(text + ", a regression", Tone.BAD) : text);
      table.row(row.toArray());
    }
    return table;
  }

  /** Returns each run's value of the settings and parts of the rig that differ between runs. */
  private Map<String, List<String>> changes() {
    List<Map<String, String>> all = new ArrayList<>();
    for (Analysis run : comparison.runs()) {
      RunView view = run.view();
      Map<String, String> settings = new LinkedHashMap<>(DrillLoader.flat(view.drill()));
      settings.putAll(new SettingsSection(view).rig());
      for (OperatorOverrides.Change change :
          view.state().map(state -> state.overrides().changes()).orElse(List.of())) {
        settings.merge("ctl set", change.text(), (one, next) -> one + "; " + next);
      }
      all.add(settings);
    }
    Map<String, List<String>> changes =
        JsonOutput.byName(
            all.stream().flatMap(one -> one.keySet().stream()).distinct().toList(),
            key -> all.stream().map(one -> one.getOrDefault(key, "-")).toList());
    changes.values().removeIf(values -> new HashSet<>(values).size() == 1);
    return changes;
  }

  private Table settings() {
    Table table = withColumnPerRun("changed");
    changes()
        .forEach(
            (key, values) -> table.row(Stream.concat(Stream.of(key), values.stream()).toArray()));
    return table;
  }

  public String text() {
    ComparisonText wording = new ComparisonText(comparison);
    TerminalText text =
        new TerminalText()
            .line(wording.verdict().toUpperCase(Locale.ROOT) + "  ", wording.reason());
    wording.notes().forEach(note -> text.line("", note));
    text.gap().table("  ", runs().texts()).gap().table("  ", results().texts()).gap();
    List<List<String>> changed = settings().texts();
    if (changed.size() == 1) {
      text.line("  ", SAME_SETTINGS);
    } else {
      text.table("  ", changed.stream().limit(MAX_PRINTED_CHANGES + 1).toList());
    }
    if (changed.size() > MAX_PRINTED_CHANGES + 1) {
      text.line("  ", "and " + (changed.size() - MAX_PRINTED_CHANGES - 1) + " more on the page");
    }
    return text.toString();
  }

  public String html() {
    ComparisonText wording = new ComparisonText(comparison);
    Page page =
        new Page(
            comparison.latest().view().drill().name(),
            "%d runs compared, the latest against the one before it"
                .formatted(comparison.runs().size()));
    page.add(
        new Block.Banner(
            Tone.of(comparison.verdict()),
            wording.verdict(),
            ReportFormats.sentence(comparison.latest().view(), wording.reason()),
            wording.notes()));
    page.add(runs());
    page.heading("Results");
    page.add(results());
    page.heading("What changed");
    Table changed = settings();
    page.add(changed.rows().isEmpty() ? new Block.Paragraph(SAME_SETTINGS) : changed);
    new ComparisonCharts(comparison).addTo(page);
    return page.html();
  }

  public String json() {
    return ComparisonJson.of(comparison, changes());
  }
}

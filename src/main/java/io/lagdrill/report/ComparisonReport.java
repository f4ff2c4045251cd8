package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.compare.ComparedMetric;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.report.html.Block;
import io.lagdrill.report.html.Charts;
import io.lagdrill.report.html.ComparisonCharts;
import io.lagdrill.report.html.Page;
import io.lagdrill.report.html.SettingsSection;
import io.lagdrill.report.html.Table;
import io.lagdrill.report.html.Tone;
import io.lagdrill.report.json.JsonReport;
import io.lagdrill.report.json.JsonTree;
import io.lagdrill.report.text.ReportFormats;
import io.lagdrill.report.text.TerminalText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What `compare` says: for a terminal, as JSON and as a page. */
public record ComparisonReport(RunComparison comparison) {
  private static final int MOST_PRINTED_CHANGES = 20;

  private String word() {
    return switch (comparison.verdict()) {
      case PASS -> "no regression";
      case FAIL -> "regression";
      default -> "not comparable";
    };
  }

  private String reason() {
    List<String> obstacles = comparison.comparability().obstacles();
    return switch (comparison.verdict()) {
      case PASS ->
          "the latest run is within %s of the one before it, or better"
              .formatted(HumanFormat.share(comparison.tolerance()));
      case FAIL -> String.join("; ", comparison.regressions());
      default ->
          !obstacles.isEmpty()
              ? String.join("; ", obstacles)
              : comparison.auditDoubt().isPresent()
                  ? comparison.auditDoubt().orElseThrow()
                  : comparison.latest().verdict() == Verdict.PASS
                      ? "no group has a time or a rate in both runs that can be held against each"
                          + " other"
                      : "no rate is worse, but the latest run did not pass: "
                          + comparison.latest().reason();
    };
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>();
    List<String> times = comparison.comparability().timeObstacles();
    if (comparison.comparability().obstacles().isEmpty() && !times.isEmpty()) {
      notes.add(
          "Recovery times are not comparable, so only rates are judged: "
              + String.join("; ", times)
              + ".");
    }
    Set<String> before = risks(comparison.previous());
    Set<String> now = risks(comparison.latest());
    notes.addAll(missing("New risks: ", now, before));
    notes.addAll(missing("Risks no longer raised: ", before, now));
    return notes;
  }

  private static Set<String> risks(Analysis run) {
    return new LinkedHashSet<>(run.risks().raised().stream().map(risk -> risk.id().key()).toList());
  }

  private static List<String> missing(String lead, Set<String> these, Set<String> from) {
    List<String> ids = these.stream().filter(id -> !from.contains(id)).toList();
    return ids.isEmpty() ? List.of() : List.of(lead + String.join(", ", ids) + ".");
  }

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

  private Table table(String first, String... last) {
    List<String> heads = new ArrayList<>(List.of(first));
    IntStream.rangeClosed(1, comparison.runs().size())
        .forEach(number -> heads.add("run " + number));
    heads.addAll(List.of(last));
    return Table.of(heads);
  }

  private Table results() {
    Table table = table("result", "latest change");
    for (ComparedMetric metric : comparison.measures()) {
      List<Object> row = new ArrayList<>(List.of(metric.label()));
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

  /** The settings and parts of the rig that are not the same in all runs, with each run's. */
  private Map<String, List<String>> changes() {
    List<Map<String, String>> all = new ArrayList<>();
    for (Analysis run : comparison.runs()) {
      RunView view = run.view();
      Map<String, String> settings = new LinkedHashMap<>(DrillLoader.flat(view.drill()));
      settings.putAll(new SettingsSection(view).rig());
      for (OperatorOverrides.Change change :
          view.state().map(state -> state.steering().changes()).orElse(List.of())) {
        settings.merge("ctl set", change.text(), (one, next) -> one + "; " + next);
      }
      all.add(settings);
    }
    Map<String, List<String>> changes =
        JsonTree.byName(
            all.stream().flatMap(one -> one.keySet().stream()).distinct().toList(),
            key -> all.stream().map(one -> one.getOrDefault(key, "-")).toList());
    changes.values().removeIf(values -> new HashSet<>(values).size() == 1);
    return changes;
  }

  private Table settings() {
    Table table = table("changed");
    changes()
        .forEach(
            (key, values) -> table.row(Stream.concat(Stream.of(key), values.stream()).toArray()));
    return table;
  }

  public String text() {
    TerminalText text = new TerminalText().line(word().toUpperCase(Locale.ROOT) + "  ", reason());
    notes().forEach(note -> text.line("", note));
    text.gap().table("  ", runs().texts()).gap().table("  ", results().texts()).gap();
    List<List<String>> changed = settings().texts();
    if (changed.size() == 1) {
      text.line("  ", "The settings and the rig are the same.");
    } else {
      text.table("  ", changed.stream().limit(MOST_PRINTED_CHANGES + 1).toList());
    }
    if (changed.size() > MOST_PRINTED_CHANGES + 1) {
      text.line("  ", "and " + (changed.size() - MOST_PRINTED_CHANGES - 1) + " more on the page");
    }
    return text.toString();
  }

  public String html() {
    Page page =
        new Page(
            comparison.latest().view().drill().name(),
            "%d runs compared, the latest against the one before it"
                .formatted(comparison.runs().size()));
    page.add(
        new Block.Banner(
            Tone.of(comparison.verdict()),
            word(),
            ReportFormats.sentence(comparison.latest().view(), reason()),
            notes()));
    page.add(runs());
    page.heading("Results");
    page.add(results());
    page.heading("What changed");
    Table changed = settings();
    page.add(
        changed.rows().isEmpty() ? new Block.Paragraph("Neither a setting nor the rig.") : changed);
    new ComparisonCharts(comparison).addTo(page);
    return page.html();
  }

  public String json() {
    return JsonTree.json(
        JsonTree.of(
            "format", JsonReport.FORMAT,
            "verdict", word(),
            "reason", reason(),
            "tolerance", comparison.tolerance(),
            "runs",
                comparison.runs().stream().map(run -> run.view().stored().header().run()).toList(),
            "regressions", comparison.regressions(),
            "notes", notes(),
            "results", comparison.measures().stream().map(this::result).toList(),
            "changed", changes()),
        true);
  }

  private Object result(ComparedMetric metric) {
    return JsonTree.of(
        "result", metric.key(),
        "group", metric.group().isEmpty() ? null : metric.group(),
        "values",
            Charts.numbers(
                comparison.runs().stream().map(run -> metric.in(run).orElse(Double.NaN)).toList()),
        "change", comparison.change(metric),
        "regressed", comparison.regressed(metric));
  }
}

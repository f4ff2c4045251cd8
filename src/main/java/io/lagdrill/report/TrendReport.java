package io.lagdrill.report;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Facts;
import io.lagdrill.analysis.Measure;
import io.lagdrill.analysis.Trend;
import io.lagdrill.analysis.Verdict;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.engine.Steering;
import io.lagdrill.unit.Human;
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
public record TrendReport(Trend trend) {
  private static final int MOST_PRINTED_CHANGES = 20;

  private String word() {
    return switch (trend.verdict()) {
      case PASS -> "no regression";
      case FAIL -> "regression";
      default -> "not comparable";
    };
  }

  private String reason() {
    List<String> obstacles = trend.likeness().obstacles();
    return switch (trend.verdict()) {
      case PASS ->
          "the latest run is within %s of the one before it, or better"
              .formatted(Human.share(trend.tolerance()));
      case FAIL -> String.join("; ", trend.regressions());
      default ->
          !obstacles.isEmpty()
              ? String.join("; ", obstacles)
              : trend.auditDoubt().isPresent()
                  ? trend.auditDoubt().orElseThrow()
                  : trend.latest().verdict() == Verdict.PASS
                      ? "no group has a time or a rate in both runs that can be held against each"
                          + " other"
                      : "no rate is worse, but the latest run did not pass: "
                          + trend.latest().reason();
    };
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>();
    List<String> times = trend.likeness().timeObstacles();
    if (trend.likeness().obstacles().isEmpty() && !times.isEmpty()) {
      notes.add(
          "Recovery times are not comparable, so only rates are judged: "
              + String.join("; ", times)
              + ".");
    }
    Set<String> before = risks(trend.previous());
    Set<String> now = risks(trend.latest());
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
    for (Analysis run : trend.runs()) {
      table.row(
          table.rows().size() + 1,
          Words.started(run.facts()),
          run.facts().run().header().run(),
          run.facts().drill().name(),
          new Table.Cell(run.verdict().key(), Tone.of(run.verdict())));
    }
    return table;
  }

  private Table table(String first, String... last) {
    List<String> heads = new ArrayList<>(List.of(first));
    IntStream.rangeClosed(1, trend.runs().size()).forEach(number -> heads.add("run " + number));
    heads.addAll(List.of(last));
    return Table.of(heads);
  }

  private Table results() {
    Table table = table("result", "latest change");
    for (Measure measure : trend.measures()) {
      List<Object> row = new ArrayList<>(List.of(measure.label()));
      for (Analysis run : trend.runs()) {
        row.add(measure.in(run).isPresent() ? Words.of(measure.unit(), measure.in(run)) : "-");
      }
      OptionalDouble change = trend.change(measure);
      String text =
          change.isEmpty() ? "" : "%+d%%".formatted(Math.round(100 * change.getAsDouble()));
      row.add(trend.regressed(measure) ? new Table.Cell(text + ", a regression", Tone.BAD) : text);
      table.row(row.toArray());
    }
    return table;
  }

  /** The settings and parts of the rig that are not the same in all runs, with each run's. */
  private Map<String, List<String>> changes() {
    List<Map<String, String>> all = new ArrayList<>();
    for (Analysis run : trend.runs()) {
      Facts facts = run.facts();
      Map<String, String> settings = new LinkedHashMap<>(DrillFile.flat(facts.drill()));
      settings.putAll(new Setup(facts).rig());
      for (Steering.Change change :
          facts.state().map(state -> state.steering().changes()).orElse(List.of())) {
        settings.merge("ctl set", change.text(), (one, next) -> one + "; " + next);
      }
      all.add(settings);
    }
    Map<String, List<String>> changes =
        Tree.byName(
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
    Text text = new Text().line(word().toUpperCase(Locale.ROOT) + "  ", reason());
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
            trend.latest().facts().drill().name(),
            "%d runs compared, the latest against the one before it"
                .formatted(trend.runs().size()));
    page.add(
        new Block.Banner(
            Tone.of(trend.verdict()),
            word(),
            Words.sentence(trend.latest().facts(), reason()),
            notes()));
    page.add(runs());
    page.heading("Results");
    page.add(results());
    page.heading("What changed");
    Table changed = settings();
    page.add(
        changed.rows().isEmpty() ? new Block.Paragraph("Neither a setting nor the rig.") : changed);
    new TrendCurves(trend).addTo(page);
    return page.html();
  }

  public String json() {
    return Tree.json(
        Tree.of(
            "format", JsonReport.FORMAT,
            "verdict", word(),
            "reason", reason(),
            "tolerance", trend.tolerance(),
            "runs", trend.runs().stream().map(run -> run.facts().run().header().run()).toList(),
            "regressions", trend.regressions(),
            "notes", notes(),
            "results", trend.measures().stream().map(this::result).toList(),
            "changed", changes()),
        true);
  }

  private Object result(Measure measure) {
    return Tree.of(
        "result", measure.key(),
        "group", measure.group().isEmpty() ? null : measure.group(),
        "values",
            Charts.numbers(
                trend.runs().stream().map(run -> measure.in(run).orElse(Double.NaN)).toList()),
        "change", trend.change(measure),
        "regressed", trend.regressed(measure));
  }
}

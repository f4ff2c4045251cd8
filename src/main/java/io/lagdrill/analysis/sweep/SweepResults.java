package io.lagdrill.analysis.sweep;

import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.html.Block;
import io.lagdrill.report.html.SweepPage;
import io.lagdrill.report.html.Tone;
import io.lagdrill.report.json.JsonTree;
import io.lagdrill.report.text.TerminalText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a sweep has found so far, for people and for pipelines. */
public final class SweepResults {
  private static final int BAR = 20;

  /** Under this, start-up and commits make up much of a recovery. */
  private static final double SHORT_SECONDS = 2;

  /** Why a sweep ended before its last run. */
  public record Stop(Verdict verdict, String reason) {}

  private final SweepPlan sweep;
  private final List<SweepPoint> points;
  private final @Nullable Stop stop;
  private final Optional<SweepRecommendation> choice;
  private final List<PartitionSizing> sizings;

  public SweepResults(SweepPlan sweep, @Nullable Stop stop) {
    this.sweep = sweep;
    this.stop = stop;
    points = sweep.points();
    choice = stop == null && complete() ? SweepRecommendation.among(points) : Optional.empty();
    sizings =
        choice.map(chosen -> PartitionSizing.of(points, chosen, sweep.target())).orElse(List.of());
  }

  private boolean complete() {
    return points.stream()
        .allMatch(point -> point.refusal != null || point.trials.size() == sweep.repeat());
  }

  public Verdict verdict() {
    if (stop != null) {
      return stop.verdict;
    }
    if (!complete()) {
      return Verdict.INTERRUPTED;
    }
    boolean failed =
        points.stream()
            .flatMap(point -> point.trials.stream())
            .anyMatch(trial -> trial.verdict() == Verdict.FAIL);
    return choice.isPresent() ? Verdict.PASS : failed ? Verdict.FAIL : Verdict.INCONCLUSIVE;
  }

  private String reason() {
    if (stop != null || !complete()) {
      return stop == null
          ? "the sweep has no end: it was killed, or is still going"
          : "the sweep ended early, " + stop.reason;
    }
    return choice
        .map(SweepRecommendation::why)
        .orElse("no point met the budget and the expectations");
  }

  private boolean recommended(SweepPoint point) {
    return choice.filter(chosen -> chosen.recommended().equals(point)).isPresent();
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>();
    points.forEach(
        point -> point.trouble().ifPresent(why -> notes.add(point.label() + ": " + why)));
    sizings.forEach(sizing -> notes.add(sizing.sum()));
    if (points.get(0).loaded.origin().smoke()) {
      notes.add(
          "This is a smoke run, with consumers and partitions cut down: its figures say nothing of"
              + " the settings.");
    }
    choice.ifPresent(
        chosen -> {
          if (chosen.fastest().seconds().orElseThrow() < SHORT_SECONDS) {
            notes.add(
                "The fastest recovery is so short that its start-up counts; a larger backlog"
                    + " (--scale) tells the points apart better.");
          }
          if (sweep.repeat() == 1) {
            notes.add("With one run of each point the noise is assumed; --repeat 3 measures it.");
          }
          SweepRecommendation.spread(points)
              .filter(spread -> spread > SweepRecommendation.MOST_NOISE)
              .ifPresent(
                  spread ->
                      notes.add(
                          "Runs of the same point differ by "
                              + HumanFormat.share(spread)
                              + ", so the order of close points is uncertain."));
          List<String> caveats = chosen.recommended().typical().orElseThrow().caveats();
          if (!caveats.isEmpty()) {
            notes.add(
                "The recommended point's report warns of " + String.join(", ", caveats) + ".");
          }
        });
    return notes;
  }

  private List<List<String>> table() {
    List<String> header = new ArrayList<>();
    points.get(0).settings.keySet().forEach(key -> header.add(heading(key)));
    header.addAll(List.of("recovery", "range", "rate", "join", "verdict", ""));
    List<List<String>> rows = new ArrayList<>(List.of(header));
    for (SweepPoint point : points) {
      List<String> row = cells(point);
      row.add("#".repeat((int) Math.ceil(BAR * length(point))) + (recommended(point) ? " <" : ""));
      rows.add(row);
    }
    if (sweep.repeat() == 1) {
      rows.forEach(row -> row.remove(points.get(0).settings.size() + 1));
    }
    return rows;
  }

  public String summary() {
    TerminalText text = new TerminalText().table("", table()).gap();
    text.line(choice.isPresent() ? "Recommended: " : "No recommendation: ", conclusion()).gap();
    notes().forEach(note -> text.line("- ", note));
    return text.toString();
  }

  /** Without its group or topic, unless that tells it from another key. */
  private String heading(String key) {
    String bare =
        key.replaceFirst(
            "^(groups\\.[^.]+|workload\\.topics\\.[^.]+|workload)\\.((consumer|producer)\\.)?", "");
    return points.get(0).settings.keySet().stream().filter(other -> other.endsWith(bare)).count()
            > 1
        ? key
        : bare;
  }

  private List<String> cells(SweepPoint point) {
    List<String> cells = new ArrayList<>(point.settings.values());
    DoubleSummaryStatistics times = point.times();
    cells.add(point.seconds().map(HumanFormat::seconds).orElse("-"));
    cells.add(
        times.getCount() < 2
            ? "-"
            : HumanFormat.seconds(times.getMin()) + " to " + HumanFormat.seconds(times.getMax()));
    cells.add(point.rate().map(HumanFormat::rate).orElse("-"));
    cells.add(point.typical().map(trial -> HumanFormat.seconds(trial.joinSeconds())).orElse("-"));
    cells.add(point.verdict());
    return cells;
  }

  /** Its time as a share of the longest. */
  private double length(SweepPoint point) {
    double longest =
        points.stream().mapToDouble(each -> each.seconds().orElse(0.0)).max().orElse(0);
    return longest == 0 ? 0 : point.seconds().orElse(0.0) / longest;
  }

  public void write(Path out) {
    RunDirectory.replace(out.resolve("sweep.json"), JsonTree.json(tree(), true) + "\n");
    Block.Banner banner =
        new Block.Banner(
            Tone.of(verdict()),
            choice.isPresent() ? "recommended" : "no recommendation",
            conclusion(),
            notes());
    RunDirectory.replace(out.resolve("sweep.html"), SweepPage.html(sweep, banner, table()));
  }

  private String conclusion() {
    return choice.map(chosen -> chosen.recommended().label() + "; ").orElse("") + reason() + ".";
  }

  private Map<String, @Nullable Object> tree() {
    return JsonTree.of(
        "format", 1,
        "drill", sweep.drill().name(),
        "verdict", verdict().key(),
        "reason", reason(),
        "repeat", sweep.repeat(),
        "shared_backlog", sweep.whyNoSharedBacklog() == null,
        "noise", choice.map(SweepRecommendation::noise),
        "recommended", choice.map(chosen -> tree(chosen.recommended())),
        "points", points.stream().map(this::tree).toList(),
        "partitions",
            sizings.stream()
                .map(
                    sizing ->
                        JsonTree.of(
                            "topic",
                            sizing.topic(),
                            "needed",
                            sizing.partitions(),
                            "target_rate",
                            sizing.targetRate(),
                            "partition_rate",
                            sizing.partitionRate(),
                            "reached",
                            sizing.reached()))
                .toList(),
        "notes", notes());
  }

  private Map<String, @Nullable Object> tree(SweepPoint point) {
    return JsonTree.of(
        "settings", point.settings,
        "run", point.typical().map(SweepTrial::run),
        "recovery_seconds", point.seconds(),
        "recovery_rate", point.rate(),
        "join_seconds", point.typical().map(SweepTrial::joinSeconds),
        "verdict", point.verdict(),
        "reason", point.trouble(),
        "recommended", recommended(point),
        "runs",
            point.trials.stream()
                .map(
                    trial ->
                        JsonTree.of(
                            "run",
                            trial.run(),
                            "verdict",
                            trial.verdict().key(),
                            "recovery_seconds",
                            trial.seconds(),
                            "join_seconds",
                            trial.joinSeconds()))
                .toList());
  }
}

package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.PartitionRule;
import io.lagdrill.analysis.sweep.PartitionSizing;
import io.lagdrill.analysis.sweep.SweepPlan;
import io.lagdrill.analysis.sweep.SweepPoint;
import io.lagdrill.analysis.sweep.SweepRecommendation;
import io.lagdrill.analysis.sweep.SweepResults;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Set;

/** Puts the results of a sweep into sentences and a table. */
public record SweepText(SweepResults results) {
  private static final int BAR_WIDTH = 20;

  /** In a shorter recovery, start-up and commits make up much of the time. */
  private static final double SHORT_RECOVERY_SECONDS = 2;

  /** Says which runs a sweep consists of. */
  public static String outline(SweepPlan sweep) {
    int runs = sweep.points().size() * sweep.repeat() + 1;
    return sweep.whyNoSharedBacklog() == null
        ? "The backlog is built once and drained %d times, of which the first is discarded."
            .formatted(runs)
        : "The whole drill runs %d times, of which the first is discarded. Each run builds its own backlog, because %s."
            .formatted(runs, sweep.whyNoSharedBacklog());
  }

  public String summary() {
    TerminalText text = new TerminalText().table("", table()).gap();
    text.line(
            results.recommendation().isPresent() ? "Recommended: " : "No recommendation: ",
            conclusion())
        .gap();
    notes().forEach(note -> text.line("- ", note));
    return text.toString();
  }

  public String conclusion() {
    return results.recommendation().map(chosen -> chosen.recommended().label() + "; ").orElse("")
        + reason()
        + ".";
  }

  public String reason() {
    if (results.stop().isPresent()) {
      return "the sweep ended early, " + results.stop().orElseThrow().reason();
    }
    if (!results.isComplete()) {
      return "the sweep has no end: it was killed, or is still going";
    }
    if (!results.unsettled().isEmpty()) {
      return "the verdicts contradict each other, and the runs of %s disagree, so chance decides them"
          .formatted(results.unsettled().getFirst().label());
    }
    return results
        .recommendation()
        .map(SweepText::reason)
        .orElse(
            "no point met the budget"
                + (canaries().isEmpty() ? "" : ", the canaries' limits")
                + " and the expectations");
  }

  private static String reason(SweepRecommendation chosen) {
    String time = HumanFormat.seconds(chosen.recommended().seconds().orElseThrow());
    String noise = HumanFormat.share(chosen.noise());
    SweepPoint fastest = chosen.fastest();
    return chosen.recommended().equals(fastest)
        ? "at %s it is the fastest point that passes, and no cheaper one comes within noise (%s) of it"
            .formatted(time, noise)
        : "at %s it is the cheapest point that passes within noise (%s) of the fastest, %s with %s"
            .formatted(
                time, noise, HumanFormat.seconds(fastest.seconds().orElseThrow()), fastest.label());
  }

  /** Returns a point's verdict, or the reason why it has none. */
  public static String status(SweepPoint point) {
    return point.refusal != null ? "refused" : point.verdict().map(Verdict::key).orElse("not run");
  }

  /** Shows the sum by which a topic's partitions were sized. */
  public static String explain(PartitionSizing sizing) {
    PartitionRule rule = sizing.rule();
    return "%s needs %d partitions for %s: at %s each (measured with %d) that is %s, rounded up to %d, times %s for headroom%s.%s"
        .formatted(
            sizing.topic(),
            rule.partitions(),
            HumanFormat.rate(sizing.targetRate()),
            HumanFormat.rate(sizing.partitionRate()),
            sizing.measuredAt(),
            HumanFormat.count(rule.required()),
            rule.rounded(),
            PartitionRule.HEADROOM,
            rule.consumers() > rule.rounded() * PartitionRule.HEADROOM
                ? ", and no fewer than its " + rule.consumers() + " consumers"
                : "",
            sizing.reached()
                ? ""
                : " No point reached that rate, so this holds only if consumers, brokers and"
                    + " database grow with the partitions.");
  }

  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    points()
        .forEach(
            point -> point.whyNoPass().ifPresent(why -> notes.add(point.label() + ": " + why)));
    List<String> repeated =
        points().stream()
            .filter(point -> point.trials.size() > results.sweep().repeat())
            .map(SweepPoint::label)
            .toList();
    if (!repeated.isEmpty()) {
      notes.add(
          "These points were run again, because their verdicts changed back and forth along an axis: %s. A point passes only if all of its runs did."
              .formatted(String.join("; ", repeated)));
    }
    results.partitionSizings().forEach(sizing -> notes.add(explain(sizing)));
    if (points().getFirst().loaded.origin().smoke()) {
      notes.add(
          "This is a smoke run, with consumers and partitions cut down: its figures say nothing of"
              + " the settings.");
    }
    results.recommendation().ifPresent(chosen -> addDoubts(chosen, notes));
    return notes;
  }

  private void addDoubts(SweepRecommendation chosen, List<String> notes) {
    if (chosen.fastest().seconds().orElseThrow() < SHORT_RECOVERY_SECONDS) {
      notes.add(
          "The fastest recovery is so short that its start-up counts; a larger backlog (--scale)"
              + " tells the points apart better.");
    }
    if (!anyPointRepeated()) {
      notes.add("With one run of each point the noise is assumed; --repeat 3 measures it.");
    }
    SweepRecommendation.spread(points())
        .filter(spread -> spread > SweepRecommendation.MAX_NOISE)
        .ifPresent(spread ->
            notes.add(
                "Runs of the same point differ by "
                    + HumanFormat.share(spread)
                    + ", so the order of close points is uncertain."));
    List<String> caveats = chosen.recommended().medianTrial().orElseThrow().caveats();
    if (!caveats.isEmpty()) {
      notes.add("The recommended point's report warns of " + String.join(", ", caveats) + ".");
    }
  }

  /** Returns the headings, and then a row for each point. */
  public List<List<String>> table() {
    Set<String> keys = points().getFirst().settings.keySet();
    List<String> headings = new ArrayList<>();
    keys.forEach(key -> headings.add(heading(key, keys)));
    headings.addAll(List.of("recovery", "range", "rate", "join"));
    canaries().forEach(name -> headings.add(name + " p99"));
    headings.addAll(List.of("verdict", ""));
    List<List<String>> rows = new ArrayList<>(List.of(headings));
    points().forEach(point -> rows.add(row(point)));
    if (!anyPointRepeated()) {
      rows.forEach(row -> row.remove(keys.size() + 1));
    }
    return rows;
  }

  /** Leaves a key's group or topic out, unless that is what tells it from another key. */
  private static String heading(String key, Set<String> keys) {
    String bare =
        key.replaceFirst(
            "^(groups\\.[^.]+|workload\\.topics\\.[^.]+|workload)\\.((consumer|producer)\\.)?", "");
    return keys.stream().filter(other -> other.endsWith(bare)).count() > 1 ? key : bare;
  }

  private List<String> row(SweepPoint point) {
    List<String> cells = new ArrayList<>(point.settings.values());
    DoubleSummaryStatistics times = point.times();
    cells.add(point.seconds().map(HumanFormat::seconds).orElse("-"));
    cells.add(
        times.getCount() < 2
            ? "-"
            : HumanFormat.seconds(times.getMin()) + " to " + HumanFormat.seconds(times.getMax()));
    cells.add(point.rate().map(HumanFormat::rate).orElse("-"));
    cells.add(
        point.medianTrial().map(trial -> HumanFormat.seconds(trial.joinSeconds())).orElse("-"));
    canaries()
        .forEach(name ->
            cells.add(
                point
                    .medianTrial()
                    .map(trial -> trial.canaries().get(name))
                    .map(HumanFormat::seconds)
                    .orElse("-")));
    cells.add(status(point));
    double longest =
        points().stream().mapToDouble(each -> each.seconds().orElse(0.0)).max().orElse(0);
    double share = longest == 0 ? 0 : point.seconds().orElse(0.0) / longest;
    cells.add(
        "#".repeat((int) Math.ceil(BAR_WIDTH * share)) + (results.recommends(point) ? " <" : ""));
    return cells;
  }

  private Set<String> canaries() {
    return results.sweep().drill().canaries().keySet();
  }

  private List<SweepPoint> points() {
    return results.sweep().points();
  }

  private boolean anyPointRepeated() {
    return points().stream().anyMatch(point -> point.trials.size() > 1);
  }
}

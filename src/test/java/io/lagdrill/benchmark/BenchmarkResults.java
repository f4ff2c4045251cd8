package io.lagdrill.benchmark;

import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Gathers the rounds, and sets them out as Markdown. */
final class BenchmarkResults {
  private final Map<String, Map<String, List<Speed>>> contests = new LinkedHashMap<>();
  private final Map<String, List<Double>> notes = new LinkedHashMap<>();

  void add(String contest, String side, Speed speed) {
    System.err.printf(
        "%s, %s: %s, %s a CPU-second%n",
        contest,
        side,
        HumanFormat.rate(speed.perSecond()),
        HumanFormat.count(speed.perCpuSecond()));
    contests
        .computeIfAbsent(contest, first -> new LinkedHashMap<>())
        .computeIfAbsent(side, first -> new ArrayList<>())
        .add(speed);
  }

  void note(String what, double value) {
    System.err.printf("%s: %.2f%n", what, value);
    notes.computeIfAbsent(what, first -> new ArrayList<>()).add(value);
  }

  String tables() {
    StringBuilder text =
        new StringBuilder(
            "| contest | side | messages a second | lagdrill's ratio | messages a client CPU-second"
                + " | lagdrill's ratio |\n"
                + "| --- | --- | --- | --- | --- | --- |\n");
    contests.forEach((contest, sides) ->
        sides.forEach((side, speeds) ->
            text.append(
                "| %s | %s | %s | %s |\n"
                    .formatted(
                        contest,
                        side,
                        cells(sides.get("lagdrill"), speeds, Speed::perSecond),
                        cells(sides.get("lagdrill"), speeds, Speed::perCpuSecond)))));
    text.append("\n| figure | median (range) |\n| --- | --- |\n");
    notes.forEach((what, values) ->
        text.append("| %s | %s |\n".formatted(what, spread(values, "%.2f"::formatted))));
    return text.toString();
  }

  private static String cells(
      List<Speed> ours, List<Speed> speeds, Function<Speed, Double> figure) {
    List<Double> values = speeds.stream().map(figure).toList();
    double ratio = median(ours.stream().map(figure).toList()) / median(values);
    return spread(values, HumanFormat::count)
        + " | "
        + (ours.equals(speeds) ? "" : "%.2f".formatted(ratio));
  }

  private static String spread(List<Double> values, Function<Double, String> format) {
    return format.apply(median(values))
        + (values.size() == 1
            ? ""
            : " (%s to %s)"
                .formatted(
                    format.apply(Collections.min(values)), format.apply(Collections.max(values))));
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}

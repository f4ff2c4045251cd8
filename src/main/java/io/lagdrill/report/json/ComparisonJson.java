package io.lagdrill.report.json;

import io.lagdrill.analysis.compare.ComparedMetric;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.report.text.ComparisonText;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that {@code compare --json} prints. The names and order of its components are a public
 * format.
 */
public record ComparisonJson(
    int format,
    String verdict,
    String reason,
    double tolerance,
    List<String> runs,
    List<String> regressions,
    List<String> notes,
    List<MetricJson> results,
    Map<String, List<String>> changed) {

  /**
   * Returns the text to print. {@code changed} has each run's value of each setting that differs.
   */
  public static String of(RunComparison comparison, Map<String, List<String>> changed) {
    ComparisonText text = new ComparisonText(comparison);
    return JsonOutput.indented(
        new ComparisonJson(
            JsonReport.FORMAT,
            text.verdict(),
            text.reason(),
            comparison.tolerance(),
            comparison.runs().stream().map(run -> run.view().stored().header().run()).toList(),
            text.regressions(),
            text.notes(),
            comparison.metrics().stream().map(metric -> MetricJson.of(comparison, metric)).toList(),
            changed));
  }

  record MetricJson(
      String result,
      @Nullable String group,
      List<OptionalDouble> values,
      OptionalDouble change,
      boolean regressed) {
    static MetricJson of(RunComparison comparison, ComparedMetric metric) {
      return new MetricJson(
          metric.key(),
          metric.group().isEmpty() ? null : metric.group(),
          comparison.runs().stream().map(metric::in).toList(),
          comparison.change(metric),
          comparison.regressed(metric));
    }
  }
}

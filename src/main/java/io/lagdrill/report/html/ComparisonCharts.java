package io.lagdrill.report.html;

import io.lagdrill.analysis.compare.ComparedMetric;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.journal.TimeSeries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Adds a comparison's charts to a page: the recoveries overlaid, and results from run to run. */
public record ComparisonCharts(RunComparison comparison) {
  private static final int MAX_POINTS = 1000;
  private static final List<Signal> OVERLAID =
      List.of(
          Signal.LAG,
          Signal.DRAIN_RATE,
          Signal.DB_QPS,
          Signal.BROKER_IO_UTIL,
          Signal.BROKER_NET_OUT);

  public void addTo(Page page) {
    double longest =
        comparison.runs().stream()
            .flatMap(run -> run.view().slowest().stream())
            .mapToDouble(one -> one.phaseState().end() - one.phaseState().start())
            .max()
            .orElse(0);
    if (longest > 0) {
      int width = (int) Math.ceil(longest / MAX_POINTS);
      List<Double> times =
          IntStream.rangeClosed(0, (int) Math.ceil(longest / width))
              .mapToObj(point -> (double) point * width)
              .toList();
      page.heading("The recoveries, from their start");
      page.add(
          charts(
              "after",
              Dimension.SECONDS,
              times,
              OVERLAID.stream().map(signal -> overlay(signal, width, times.size()))));
    }
    page.heading("From run to run");
    page.add(
        charts(
            "run",
            Dimension.COUNT,
            IntStream.rangeClosed(1, comparison.runs().size()).mapToObj(Double::valueOf).toList(),
            Stream.of(
                trend("Recovery time", ComparedMetric.Kind.TIME, Dimension.SECONDS),
                trend("Sustained rate", ComparedMetric.Kind.SPEED, Dimension.RATE))));
  }

  private static Charts charts(
      String label, Dimension unit, List<Double> x, Stream<Charts.Chart> charts) {
    return new Charts(
        label,
        unit,
        x,
        charts.filter(chart -> !chart.lines().isEmpty()).toList(),
        List.of(),
        List.of());
  }

  private Charts.Chart overlay(Signal signal, int width, int points) {
    List<Charts.Line> lines = new ArrayList<>();
    for (int run = 0; run < comparison.runs().size(); run++) {
      List<Double> peaks = peaks(comparison.runs().get(run).view(), signal, width, points);
      if (peaks.stream().anyMatch(Double::isFinite)) {
        lines.add(
            new Charts.Line(
                "run " + (run + 1),
                signal.dimension(),
                comparison.runs().size() - 1 - run,
                Charts.Style.SOLID,
                peaks));
      }
    }
    return new Charts.Chart(
        signal.key(),
        signal.description(),
        signal.dimension(),
        signal == Signal.LAG,
        lines,
        List.of());
  }

  /** Returns a signal's maximum in each {@code width} seconds of a run's slowest recovery. */
  private static List<Double> peaks(RunView view, Signal signal, int width, int points) {
    List<Double> peaks = new ArrayList<>(Collections.nCopies(points, Double.NaN));
    PhaseState phase = view.slowest().map(RecoveryResult::phaseState).orElse(null);
    TimeSeries series = view.stored().series();
    for (int row = 0; phase != null && row < series.size(); row++) {
      double at = series.elapsed(row);
      double value = series.value(signal.key(), row);
      if (at > phase.start() - 0.01 && at < phase.end() + 0.01) {
        int point = (int) Math.min(points - 1, Math.round((at - phase.start()) / width));
        if (peaks.get(point).isNaN() || value > peaks.get(point)) {
          peaks.set(point, value);
        }
      }
    }
    return peaks;
  }

  private Charts.Chart trend(String title, ComparedMetric.Kind kind, Dimension unit) {
    List<Charts.Line> lines = new ArrayList<>();
    for (ComparedMetric metric : comparison.metrics()) {
      if (metric.kind() == kind) {
        lines.add(
            new Charts.Line(
                metric.group().isEmpty() ? metric.key() : metric.group(),
                unit,
                lines.size(),
                Charts.Style.JOINED_DOTS,
                comparison.runs().stream().map(run -> metric.in(run).orElse(Double.NaN)).toList()));
      }
    }
    return new Charts.Chart(title, "By group.", unit, false, lines, List.of());
  }
}

package io.lagdrill.report.html;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.report.text.ReportFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the charts of a run's signals over time, with its phases and events marked. */
final class ChartSection {
  private static final int MAX_HEAT_MAPS = 4;

  private final RunView view;
  private final Downsampler downsampler;

  ChartSection(RunView view) {
    this.view = view;
    downsampler = new Downsampler(view.stored().series());
  }

  void addTo(Page page) {
    if (view.stored().series().size() < 2) {
      return;
    }
    page.heading("What happened");
    List<Charts.Chart> charts = new ArrayList<>();
    charts.add(
        chart(
            "Lag", "Messages that each group has not committed.", Signal.LAG, byGroup(Signal.LAG)));
    charts.add(
        chart(
            "Drain rate",
            "By group, against the load.",
            Signal.DRAIN_RATE,
            Stream.concat(byGroup(Signal.DRAIN_RATE), referenceLine("load", Signal.LOAD_RATE))));
    if (view.drill().writesToDatabase() || view.rows().max(Signal.DB_QPS.key()).isPresent()) {
      charts.add(
          chart(
              "Database",
              "db.qps: " + origin(Signal.DB_QPS) + ".",
              Signal.DB_QPS,
              Stream.of(
                      line("statements", Signal.DB_QPS, 0),
                      line("rows", Signal.DB_ROWS, 5),
                      referenceLine("slow queries", Signal.DB_SLOW_QUERIES))
                  .flatMap(lines -> lines),
              Signal.DB_ROWS));
    }
    charts.add(
        chart(
            "Broker disk",
            "The busiest broker. An SSD at 100% is saturated only if await rises too.",
            Signal.BROKER_IO_UTIL,
            Stream.concat(
                line("utilisation", Signal.BROKER_IO_UTIL, 0),
                referenceLine("await", Signal.BROKER_IO_AWAIT))));
    charts.add(network());
    page.add(overTime(charts, true));
    view.groups().stream()
        .sorted(
            Comparator.comparingDouble(
                group -> -view.slowest(group).map(RecoveryResult::seconds).orElse(0.0)))
        .limit(MAX_HEAT_MAPS)
        .forEach(group -> HeatMap.of(view, group).ifPresent(page::add));
  }

  Charts latency() {
    return overTime(
        List.of(
            chart(
                "Latency over time",
                "The 99th percentile of each second.",
                Signal.LOAD_LATENCY,
                Stream.of(
                        line("produce", Signal.LOAD_LATENCY, 0),
                        line("transaction", Signal.DB_LATENCY, 1),
                        line("wait for a connection", Signal.DB_POOL_WAIT, 2))
                    .flatMap(lines -> lines),
                Signal.DB_LATENCY,
                Signal.DB_POOL_WAIT)),
        false);
  }

  private Charts.Chart network() {
    boolean read = view.rows().max(Signal.BROKER_NET_IN.key()).isPresent();
    return read
        ? chart(
            "Broker network",
            "The busiest broker.",
            Signal.BROKER_NET_IN,
            Stream.concat(
                line("in", Signal.BROKER_NET_IN, 0), line("out", Signal.BROKER_NET_OUT, 1)),
            Signal.BROKER_NET_OUT)
        : chart(
            "Network",
            "The clients' traffic before compression. The brokers' traffic was not measured.",
            Signal.LOAD_BYTES,
            Stream.concat(
                line("produced", Signal.LOAD_BYTES, 0), line("drained", Signal.DRAIN_BYTES, 1)));
  }

  private String origin(Signal signal) {
    EnvironmentInfo environment = view.stored().environment();
    return environment == null
        ? ReportFormats.UNKNOWN
        : environment.origins().getOrDefault(signal.key(), ReportFormats.UNKNOWN);
  }

  /** Builds the chart of any one signal, with the drain rate of all groups for reference. */
  Charts.Chart besideDrainRate(
      String signal, Dimension unit, String note, List<Charts.Limit> limits) {
    List<Charts.Line> lines =
        view.rows().max(signal).isEmpty()
            ? List.of()
            : Stream.concat(
                    Stream.of(
                        new Charts.Line(
                            signal, unit, 0, Charts.Style.SOLID, downsampler.values(signal))),
                    referenceLine("drain rate", Signal.DRAIN_RATE))
                .toList();
    return new Charts.Chart(
        signal,
        lines.isEmpty() ? "Not measured." : note,
        unit,
        false,
        lines,
        limits.isEmpty() ? guardLimits(Set.of(signal)) : limits);
  }

  Charts overTime(List<Charts.Chart> charts, boolean marked) {
    List<Charts.Span> spans = new ArrayList<>();
    for (PhaseState phaseState : view.phases()) {
      Phase phase = view.phaseOf(phaseState);
      spans.add(
          new Charts.Span(phaseState.start(), phaseState.end(), phase.kind().key(), phase.name()));
    }
    for (FaultRecord fault : view.stored().faults()) {
      spans.add(
          new Charts.Span(
              fault.begun(),
              Objects.requireNonNullElse(fault.undone(), view.elapsed()),
              "fault",
              ""));
    }
    List<Charts.Mark> marks =
        TimelineSection.shown(view).stream()
            .filter(event -> marked && event.type() != TimelineEvent.Type.PHASE)
            .map(event -> new Charts.Mark(event.elapsed(), event.type().key(), event.text()))
            .toList();
    return new Charts("at", Dimension.SECONDS, downsampler.times(), charts, spans, marks);
  }

  /** Builds a chart that also shows the thresholds of the guards on its signals. */
  private Charts.Chart chart(
      String title, String note, Signal signal, Stream<Charts.Line> curves, Signal... others) {
    List<Charts.Line> lines = curves.toList();
    Set<String> keys =
        Stream.concat(Stream.of(signal), Stream.of(others))
            .map(Signal::key)
            .collect(Collectors.toSet());

    String absent =
        signal.source() == Signal.Source.BROKERS
            ? "Not measured. Set metrics.node_exporters or metrics.prometheus."
            : "Not measured.";
    return new Charts.Chart(
        title,
        lines.isEmpty() ? absent : note,
        signal.dimension(),
        signal == Signal.LAG,
        lines,
        guardLimits(keys));
  }

  /** Labels of thresholds that lie close together would overlap, so each signal shows only one. */
  private List<Charts.Limit> guardLimits(Set<String> signals) {
    Map<String, Charts.Limit> limits = new LinkedHashMap<>();
    view.drill().guards().stream()
        .map(Guard::when)
        .filter(when -> signals.contains(when.signal()))
        .forEach(when ->
            limits.putIfAbsent(
                when.signal(),
                new Charts.Limit("guard: " + when.text(), when.threshold().limit())));
    return List.copyOf(limits.values());
  }

  private Stream<Charts.Line> byGroup(Signal signal) {
    List<String> groups = view.groups();
    return groups.stream()
        .flatMap(group ->
            line(group, signal.key(group), signal, groups.indexOf(group), Charts.Style.SOLID));
  }

  private Stream<Charts.Line> line(String label, Signal signal, int colour) {
    return line(label, signal.key(), signal, colour, Charts.Style.SOLID);
  }

  private Stream<Charts.Line> referenceLine(String label, Signal signal) {
    return line(label, signal.key(), signal, Charts.Line.GREY, Charts.Style.DASHED);
  }

  private Stream<Charts.Line> line(
      String label, String column, Signal signal, int colour, Charts.Style style) {
    return view.rows().max(column).isEmpty()
        ? Stream.empty()
        : Stream.of(
            new Charts.Line(label, signal.dimension(), colour, style, downsampler.values(column)));
  }
}

package io.lagdrill.report.html;

import io.lagdrill.core.unit.Dimension;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.report.json.JsonTree;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Charts one above the other, on one horizontal axis. A value that is NaN or infinite is a gap.
 *
 * @param x rising; every line has a value for each
 * @param spans stretches that are shaded on all of the charts
 * @param marks moments that are marked on all of them
 */
public record Charts(
    String xLabel,
    Dimension xUnit,
    List<Double> x,
    List<Chart> charts,
    List<Span> spans,
    List<Mark> marks)
    implements Block {
  /** One chart. With no lines, its title and note stand alone. */
  public record Chart(
      String title,
      String note,
      Dimension unit,
      boolean tall,
      List<Line> lines,
      List<Limit> limits) {}

  /**
   * One curve. In another unit than its chart's, it gets the axis on the right.
   *
   * @param colour a position in the palette, or {@link #GREY}
   * @param low with {@code high}, the edges of a band around it; empty for none
   */
  public record Line(
      String label,
      Dimension unit,
      int colour,
      Style style,
      List<Double> values,
      List<Double> low,
      List<Double> high) {
    public static final int GREY = -1;

    public Line(String label, Dimension unit, int colour, Style style, List<Double> values) {
      this(label, unit, colour, style, values, List.of(), List.of());
    }
  }

  /** How a line is drawn. */
  public enum Style {
    SOLID,
    DASHED,
    DOTS,
    JOINED_DOTS
  }

  /** A level that is drawn across a chart. */
  public record Limit(String label, double value) {}

  /** A stretch, whose kind is a phase's or {@code fault}. */
  public record Span(double from, double to, String kind, String label) {}

  /** A moment. */
  public record Mark(double at, TimelineEvent.Type type, String text) {}

  /** What the page's script draws from. */
  public String json() {
    return JsonTree.json(
        JsonTree.of(
            "xLabel", xLabel,
            "xUnit", xUnit,
            "x", numbers(x),
            "charts", charts.stream().map(Charts::chart).toList(),
            "spans", spans,
            "marks", marks),
        false);
  }

  private static Object chart(Chart chart) {
    return JsonTree.of(
        "title", chart.title(),
        "note", chart.note(),
        "unit", chart.unit(),
        "tall", chart.tall(),
        "lines", chart.lines().stream().map(Charts::line).toList(),
        "limits", chart.limits());
  }

  private static Object line(Line line) {
    return JsonTree.of(
        "label", line.label(),
        "unit", line.unit(),
        "colour", line.colour(),
        "style", line.style(),
        "values", numbers(line.values()),
        "low", line.low().isEmpty() ? null : numbers(line.low()),
        "high", numbers(line.high()));
  }

  public static List<@Nullable BigDecimal> numbers(List<Double> values) {
    List<@Nullable BigDecimal> numbers = new ArrayList<>();
    values.forEach(value -> numbers.add(JsonTree.number(value)));
    return numbers;
  }
}

package io.lagdrill.report.html;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.report.json.JsonOutput;
import java.util.List;

/**
 * A stack of charts that share one horizontal axis. A value that is NaN or infinite is a gap. These
 * records are written as JSON, and {@code page.js} reads their components by name.
 *
 * @param x the positions on the axis, in ascending order; every line has a value for each
 * @param spans the intervals that are shaded on every chart
 * @param marks the events that are marked on every chart
 */
public record Charts(
    @JsonProperty("xLabel") String xLabel,
    @JsonProperty("xUnit") Dimension xUnit,
    List<Double> x,
    List<Chart> charts,
    List<Span> spans,
    List<Mark> marks)
    implements Block {
  /** One chart. If it has no lines, only its title and note are shown. */
  public record Chart(
      String title,
      String note,
      Dimension unit,
      boolean tall,
      List<Line> lines,
      List<Limit> limits) {}

  /**
   * One curve. If its unit differs from its chart's, it uses the axis on the right.
   *
   * @param colour a position in the palette, or {@link #GREY}
   * @param low the lower edge of a band around the curve, or empty if it has no band
   * @param high the upper edge of that band
   */
  public record Line(
      String label,
      Dimension unit,
      int colour,
      Style style,
      List<Double> values,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Double> low,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Double> high) {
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

  /** A shaded interval. Its kind, which selects the colour, is a phase's kind or {@code fault}. */
  public record Span(double from, double to, String kind, String label) {}

  /** An event of the timeline. Its type is the key of a {@link TimelineEvent.Type}. */
  public record Mark(double at, String type, String text) {}

  /** Returns the data that the page's script draws. */
  public String json() {
    return JsonOutput.compact(this);
  }
}

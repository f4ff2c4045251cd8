package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Dimension;
import java.util.Locale;

/**
 * A capacity figure with its range, in base units.
 *
 * @param high infinite for a time that may never come
 * @param instead what to say where a number would mislead, such as "never catches up"; else empty
 * @param assumes what it rests on, or why it is not measured
 */
public record CapacityFigure(
    Dimension unit,
    double value,
    double low,
    double high,
    Basis basis,
    String instead,
    String assumes) {
  public static final String NEVER = "never catches up";

  /** A model is trusted up to this many times what the drill did. */
  private static final double TRUSTED = 10;

  /** Where a figure comes from. */
  public enum Basis {
    MEASURED,
    DECLARED,
    EXTRAPOLATED,
    NOT_MEASURED;

    static Basis at(double timesTheDrill) {
      return timesTheDrill > TRUSTED * 1.001 ? EXTRAPOLATED : MEASURED;
    }

    public String key() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** The range spans the value and both of the others, whichever is which. */
  static CapacityFigure of(
      Dimension unit, double value, double one, double other, Basis basis, String assumes) {
    return new CapacityFigure(
        unit,
        value,
        Math.min(value, Math.min(one, other)),
        Math.max(value, Math.max(one, other)),
        basis,
        "",
        assumes);
  }

  static CapacityFigure unknown(Dimension unit, String why) {
    return new CapacityFigure(
        unit, Double.NaN, Double.NaN, Double.NaN, Basis.NOT_MEASURED, "not measured", why);
  }

  CapacityFigure atMost(CapacityFigure other) {
    return new CapacityFigure(
        unit,
        Math.min(value, other.value),
        Math.min(low, other.low),
        Math.min(high, other.high),
        basis,
        instead,
        assumes);
  }

  CapacityFigure saying(String words) {
    return new CapacityFigure(unit, value, low, high, basis, words, assumes);
  }
}

package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Dimension;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * A capacity figure with its range, in base units.
 *
 * @param high the top of the range, which is infinite if the range is open or a recovery may never
 *     end
 */
public record CapacityFigure(
    Dimension unit,
    double value,
    double low,
    double high,
    Basis basis,
    Kind kind,
    Assumption assumption) {

  /** A figure counts as modelled up to this multiple of what the drill did. */
  public static final int MAX_MODELLED_SCALE = 10;

  /** Whether the number is the answer, or which case applies in which a number would mislead. */
  public enum Kind {
    NUMBER,
    /** The drill gives no upper bound, so only the low end of the range is certain. */
    AT_LEAST,
    NEVER_CATCHES_UP,
    NO_STEPS,
    NOT_MEASURED
  }

  /** Where a figure comes from. */
  public enum Basis {
    MEASURED,
    MODELLED,
    DECLARED,
    EXTRAPOLATED,
    NOT_MEASURED;

    /** Returns the basis of a figure that is this multiple of what the drill did. */
    static Basis forScale(double scale) {
      return scale > MAX_MODELLED_SCALE * 1.001 ? EXTRAPOLATED : MODELLED;
    }

    public String key() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** Creates a figure whose range spans the value and both bounds, which may be in any order. */
  static CapacityFigure of(
      Dimension unit,
      double value,
      double bound,
      double otherBound,
      Basis basis,
      Assumption assumption) {
    return new CapacityFigure(
        unit,
        value,
        Math.min(value, Math.min(bound, otherBound)),
        Math.max(value, Math.max(bound, otherBound)),
        basis,
        Kind.NUMBER,
        assumption);
  }

  /** Creates a figure from its value in each estimate. The basis may depend on the expected one. */
  static CapacityFigure estimated(
      Dimension unit,
      ToDoubleFunction<SpeedEstimate> value,
      DoubleFunction<Basis> basis,
      Assumption assumption) {
    double expected = value.applyAsDouble(SpeedEstimate.EXPECTED);
    return of(
        unit,
        expected,
        value.applyAsDouble(SpeedEstimate.FAST),
        value.applyAsDouble(SpeedEstimate.SLOW),
        basis.apply(expected),
        assumption);
  }

  static CapacityFigure notMeasured(Dimension unit, Assumption.MissingData reason) {
    return new CapacityFigure(
        unit, Double.NaN, Double.NaN, Double.NaN, Basis.NOT_MEASURED, Kind.NOT_MEASURED, reason);
  }

  /** Creates a figure that the drill bounds only from below. */
  static CapacityFigure atLeast(Dimension unit, double value, Assumption assumption) {
    return new CapacityFigure(
        unit, value, value, Double.POSITIVE_INFINITY, Basis.MODELLED, Kind.AT_LEAST, assumption);
  }

  /** Returns whether the run or the drill file gave enough data for this figure. */
  public boolean isKnown() {
    return basis != Basis.NOT_MEASURED;
  }

  /** Applies a function that never decreases to the value and to both ends of the range. */
  CapacityFigure map(DoubleUnaryOperator function) {
    return withNumbers(
        function.applyAsDouble(value), function.applyAsDouble(low), function.applyAsDouble(high));
  }

  CapacityFigure atMost(CapacityFigure other) {
    return withNumbers(
        Math.min(value, other.value), Math.min(low, other.low), Math.min(high, other.high));
  }

  /** Returns the smaller figure, with the lower of each end. An unknown figure is ignored. */
  static CapacityFigure min(CapacityFigure first, CapacityFigure second) {
    CapacityFigure smaller = Double.compare(second.value, first.value) < 0 ? second : first;
    return Double.isNaN(first.value + second.value)
        ? smaller
        : smaller.atMost(first).atMost(second);
  }

  /** Marks the figure as never catching up if the recovery time behind it is infinite. */
  CapacityFigure neverIfInfinite(double seconds) {
    return Double.isInfinite(seconds) ? withKind(Kind.NEVER_CATCHES_UP) : this;
  }

  CapacityFigure withKind(Kind newKind) {
    return new CapacityFigure(unit, value, low, high, basis, newKind, assumption);
  }

  /** Returns the figure with another value. The range is widened if it does not hold it. */
  CapacityFigure withValue(double newValue) {
    return withNumbers(newValue, Math.min(low, newValue), Math.max(high, newValue));
  }

  CapacityFigure withBasis(Basis newBasis, Assumption newAssumption) {
    return new CapacityFigure(unit, value, low, high, newBasis, kind, newAssumption);
  }

  private CapacityFigure withNumbers(double newValue, double newLow, double newHigh) {
    return new CapacityFigure(unit, newValue, newLow, newHigh, basis, kind, assumption);
  }
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Guard;
import org.jspecify.annotations.Nullable;

/**
 * Learns how a guard's signal responds to the rate, and extrapolates how far the rate may rise. For
 * a guard with a lower threshold the values are negated, so that higher is always worse.
 *
 * @param lowest the lowest reading so far; anything above it may be caused by the drill
 * @param highest the highest reading so far
 * @param base the lowest reading since the rate last started from rest, paired with the upper bound
 *     of the rate during it
 * @param others what other clients add to the signal, where lagdrill's own contribution is known.
 *     It is negative once a steady rate has shown that the source counts less than lagdrill does.
 */
public record SignalTrend(
    @Nullable Double lowest, @Nullable Double highest, @Nullable Point base, double others) {
  static final SignalTrend UNKNOWN = new SignalTrend(null, null, null, 0);

  /** One reading can raise a rate by at most this factor. */
  static final double MAX_STEP = 10;

  /** A slope is trusted for this many times the range of rates over which it was measured. */
  private static final double MAX_EXTRAPOLATION = 5;

  /** Noise may hide a rise of this fraction of the threshold in a reading. */
  private static final double NOISE_FRACTION = 0.04;

  /** A reading, and the rate that caused it. */
  public record Point(double rate, double value) {}

  /** Pairs a reading with the lower bound of its rate, which is 0 if it predates the last stop. */
  static Point point(Reading reading, RateHistory history, Guard.Condition when) {
    return new Point(
        history.isAfterLastStop(reading) ? history.boundsDuring(reading).min() : 0,
        signed(reading.value(), when));
  }

  static double signed(double value, Guard.Condition when) {
    return when.firesAbove() ? value : -value;
  }

  SignalTrend after(Reading reading, RateHistory history, boolean atRest, Guard.Condition when) {
    Point point = point(reading, history, when);
    RateHistory.Bounds ownRate = history.boundsDuring(reading);
    // Without a reading at rest, the drill may be the cause of the whole signal.
    double unloaded =
        ownRate.max() == 0 ? point.value() : when.firesAbove() ? 0 : 2 * point.value();
    boolean newBase = base == null || atRest || point.value() < base.value();
    return new SignalTrend(
        Math.min(point.value(), requireNonNullElse(lowest, unloaded)),
        Math.max(point.value(), requireNonNullElse(highest, point.value())),
        !history.isAfterLastStop(reading)
            ? null
            : newBase ? new Point(ownRate.max(), point.value()) : base,
        // The estimate of what others add moves only as far as the reading forces it to.
        Math.max(
            history.steadyDuring(reading) ? Double.NEGATIVE_INFINITY : Math.min(0, others),
            Math.min(
                Math.max(others, point.value() - ownRate.max()), point.value() - ownRate.min())));
  }

  /**
   * Returns the rate at which the signal would reach its target, as the higher of two linear
   * extrapolations from the latest point:
   *
   * <ul>
   *   <li>{@code rate * (target - lowest) / (value - lowest + noise)} attributes everything above
   *       the lowest reading to the rate. That is safe, but slow if other clients have raised the
   *       signal since.
   *   <li>{@code rate + (rate - base.rate) * (target - value) / (value - base.value + noise)}
   *       follows the slope that was seen since the last start.
   * </ul>
   */
  double rateAtTarget(Point point, Guard.Condition when) {
    double idleValue = requireNonNull(lowest);
    // A signal that has hardly moved, such as disk usage, has no noise that could hide a rise.
    double noise =
        Math.min(
            NOISE_FRACTION * Math.abs(when.threshold().limit()),
            MAX_STEP * (requireNonNull(highest) - idleValue));
    Point from = requireNonNullElse(base, point);
    double factor =
        clampedRatio(
            effectiveTarget(idleValue, when) - idleValue,
            point.value() - idleValue + noise,
            MAX_STEP);
    double reach =
        clampedRatio(
            effectiveTarget(from.value(), when) - point.value(),
            point.value() - from.value() + noise,
            MAX_EXTRAPOLATION);
    return Math.max(
        point.rate() * factor, point.rate() + Math.max(0, point.rate() - from.rate()) * reach);
  }

  /**
   * Returns the target, raised to at least halfway between the idle value and the threshold. Other
   * clients may keep a signal above its target without making the guard fire, and the drill must
   * still get some room.
   */
  private static double effectiveTarget(double idleValue, Guard.Condition when) {
    return Math.max(
        signed(ThrottleController.target(when), when),
        (idleValue + signed(when.threshold().limit(), when)) / 2);
  }

  private static double clampedRatio(double room, double rise, double max) {
    return rise <= 0 ? max : Math.max(0, Math.min(max, room / rise));
  }
}

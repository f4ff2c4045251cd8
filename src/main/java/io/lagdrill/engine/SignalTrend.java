package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Guard;
import org.jspecify.annotations.Nullable;

/**
 * How a guard's signal has followed the rate so far, and so how far that rate may rise. Values are
 * signed so that trouble always lies above the line.
 *
 * @param lowest of all readings; whatever a reading has above it may be the drill's doing
 * @param highest of all readings
 * @param base the lowest reading since the rate last started from rest, with the most that the rate
 *     behind it can have been
 * @param others what others add to the signal, where lagdrill knows what it adds itself. It is
 *     below 0 once a steady rate has shown that the source counts less than lagdrill does.
 */
public record SignalTrend(
    @Nullable Double lowest, @Nullable Double highest, @Nullable Point base, double others) {
  static final SignalTrend UNKNOWN = new SignalTrend(null, null, null, 0);

  /** The most that one reading lets a rate be multiplied by. */
  static final double LARGEST_STEP = 10;

  /** A slope is trusted for this many times the range of rates that it was measured over. */
  private static final double FURTHEST_REACH = 5;

  /** Noise may hide this share of the line in a reading. */
  private static final double HIDDEN_RISE = 0.04;

  /** A reading, and the rate behind it. */
  public record Point(double rate, double value) {}

  /** A reading from before the last stop vouches for no rate. */
  static Point point(Reading reading, RateHistory rates, Guard.Condition when) {
    return new Point(
        rates.sinceStop(reading) ? rates.behind(reading).least() : 0,
        signed(reading.value(), when));
  }

  static double signed(double value, Guard.Condition when) {
    return when.upper() ? value : -value;
  }

  SignalTrend after(Reading reading, RateHistory rates, boolean atRest, Guard.Condition when) {
    Point seen = point(reading, rates, when);
    RateHistory.Bounds own = rates.behind(reading);
    // With no reading at rest, all of a signal that rises with the rate may be the drill's.
    double unloaded = own.most() == 0 ? seen.value() : when.upper() ? 0 : 2 * seen.value();
    boolean lower = base == null || atRest || seen.value() < base.value();
    return new SignalTrend(
        Math.min(seen.value(), requireNonNullElse(lowest, unloaded)),
        Math.max(seen.value(), requireNonNullElse(highest, seen.value())),
        !rates.sinceStop(reading) ? null : lower ? new Point(own.most(), seen.value()) : base,
        // The estimate moves only as far as the reading forces it to.
        Math.max(
            rates.steadyBehind(reading) ? Double.NEGATIVE_INFINITY : Math.min(0, others),
            Math.min(Math.max(others, seen.value() - own.most()), seen.value() - own.least())));
  }

  /**
   * The rate at which the signal would reach its target, by the better of two straight lines. The
   * first lays all that is above the lowest reading to the rate, which is safe, but slow where
   * others have raised the signal since. The second has the slope seen since the last start.
   */
  double allows(Point seen, Guard.Condition when) {
    double rest = requireNonNull(lowest);
    // A signal that has hardly moved at all, such as a disk's fill, has no noise to hide a rise in.
    double hidden =
        Math.min(
            HIDDEN_RISE * Math.abs(when.threshold().line()),
            LARGEST_STEP * (requireNonNull(highest) - rest));
    Point from = requireNonNullElse(base, seen);
    double factor = ratio(aim(rest, when) - rest, seen.value() - rest + hidden, LARGEST_STEP);
    double reach =
        ratio(
            aim(from.value(), when) - seen.value(),
            seen.value() - from.value() + hidden,
            FURTHEST_REACH);
    return Math.max(
        seen.rate() * factor, seen.rate() + Math.max(0, seen.rate() - from.rate()) * reach);
  }

  /** Others may keep a signal between its target and its line, where the guard does not fire. */
  private static double aim(double rest, Guard.Condition when) {
    return Math.max(
        signed(ThrottleController.target(when), when),
        (rest + signed(when.threshold().line(), when)) / 2);
  }

  private static double ratio(double room, double rise, double most) {
    return rise <= 0 ? most : Math.max(0, Math.min(most, room / rise));
  }
}

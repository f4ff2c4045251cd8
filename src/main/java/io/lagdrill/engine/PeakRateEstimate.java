package io.lagdrill.engine;

import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a group's peak drain rate, of which the speed of a recovery step is a fraction.
 *
 * @param rate the rate over the latest undisturbed window that was long enough, or null if there
 *     has been none
 * @param window the ticks since the last join, fault, breaker trip or change of conditions
 * @param capped whether a guard was capping the group
 * @param uncappedRate the latest rate that was measured while no guard capped it, or null
 */
public record PeakRateEstimate(
    @Nullable Double rate, ThroughputWindow window, boolean capped, @Nullable Double uncappedRate) {
  static final PeakRateEstimate UNKNOWN =
      new PeakRateEstimate(null, ThroughputWindow.NONE, false, null);

  /** How a tick affects the estimate. */
  enum Tick {
    /** The group ran at full speed, so the tick extends the window. */
    FULL_SPEED,
    /** A join, a ramp, a fault, a breaker trip or a pause disturbed it, so the window restarts. */
    DISTURBED,
    /** A step limited the rate, so the tick is ignored. */
    STEPPED,
    /** The group's settings changed, so the old estimate is discarded. */
    SETTINGS_CHANGED
  }

  PeakRateEstimate after(Tick tick, boolean cappedNow, double seconds, long drained) {
    if (tick == Tick.SETTINGS_CHANGED) {
      return new PeakRateEstimate(null, ThroughputWindow.NONE, cappedNow, null);
    }
    if (capped && !cappedNow) {
      // The guard has lifted its cap. Measuring again would mean running without the step, so the
      // estimate returns to the uncapped rate if that was higher.
      boolean wasFaster = uncappedRate != null && (rate == null || uncappedRate > rate);
      return new PeakRateEstimate(
          wasFaster ? uncappedRate : rate, ThroughputWindow.NONE, false, uncappedRate);
    }
    if (tick == Tick.STEPPED) {
      return this;
    }
    if (tick == Tick.DISTURBED) {
      return new PeakRateEstimate(rate, ThroughputWindow.NONE, capped, uncappedRate);
    }
    ThroughputWindow extended =
        (capped == cappedNow ? window : ThroughputWindow.NONE).plus(seconds, drained);
    OptionalDouble measured = extended.rate();
    if (measured.isEmpty() || extended.messages() == 0) {
      return new PeakRateEstimate(rate, extended, cappedNow, uncappedRate);
    }
    Double measuredRate = measured.getAsDouble();
    return new PeakRateEstimate(
        measuredRate, extended, cappedNow, cappedNow ? uncappedRate : measuredRate);
  }
}

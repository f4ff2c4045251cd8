package io.lagdrill.engine;

import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The speed that steps are a share of.
 *
 * @param rate over the latest clean window that was long enough; null while unknown
 * @param window the ticks since the last join, fault, breaker trip or change of conditions
 * @param held whether a guard was holding the group down
 * @param free the latest rate that was measured while no guard did
 */
public record PeakRateEstimate(
    @Nullable Double rate, ThroughputWindow window, boolean held, @Nullable Double free) {
  static final PeakRateEstimate UNKNOWN =
      new PeakRateEstimate(null, ThroughputWindow.NONE, false, null);

  /** What one tick says about the peak. */
  enum Tick {
    CLEAN,
    /** A join, a ramp, a fault, a trip or a pause: says nothing, and breaks the window. */
    DIRTY,
    /** A step set the pace. */
    STEPPED,
    /** The group was tuned, so the old peak is void. */
    CHANGED
  }

  PeakRateEstimate after(Tick tick, boolean heldNow, double seconds, long drained) {
    if (tick == Tick.CHANGED) {
      return new PeakRateEstimate(null, ThroughputWindow.NONE, heldNow, null);
    }
    if (held && !heldNow) {
      // To measure the peak again, the group would have to run without its step.
      boolean wasFaster = free != null && (rate == null || free > rate);
      return new PeakRateEstimate(wasFaster ? free : rate, ThroughputWindow.NONE, false, free);
    }
    if (tick == Tick.STEPPED) {
      return this;
    }
    if (tick == Tick.DIRTY) {
      return new PeakRateEstimate(rate, ThroughputWindow.NONE, held, free);
    }
    ThroughputWindow longer =
        (held == heldNow ? window : ThroughputWindow.NONE).plus(seconds, drained);
    OptionalDouble measured = longer.rate();
    if (measured.isEmpty() || longer.messages() == 0) {
      return new PeakRateEstimate(rate, longer, heldNow, free);
    }
    Double now = measured.getAsDouble();
    return new PeakRateEstimate(now, longer, heldNow, heldNow ? free : now);
  }
}

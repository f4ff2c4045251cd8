package io.lagdrill.engine;

import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The speed that steps are a share of.
 *
 * @param rate over the latest clean window that was long enough; null while unknown
 * @param window the ticks since the last join, fault, breaker trip or change of conditions
 * @param held whether a guard was holding the group down
 */
public record Peak(@Nullable Double rate, Stretch window, boolean held) {
  static final Peak UNKNOWN = new Peak(null, Stretch.NONE, false);

  /** What one tick says about the peak. */
  enum Tick {
    CLEAN,
    /** A join, a fault, a trip or a pause: says nothing, and breaks the window. */
    DIRTY,
    /** A step set the pace. */
    STEPPED,
    /** The group was tuned, so the old peak is void. */
    CHANGED
  }

  Peak after(Tick tick, boolean heldNow, double seconds, long drained) {
    boolean letGo = held && !heldNow;
    if (tick == Tick.CHANGED || letGo) {
      return new Peak(null, Stretch.NONE, heldNow);
    }
    if (tick == Tick.STEPPED) {
      return this;
    }
    if (tick == Tick.DIRTY) {
      return new Peak(rate, Stretch.NONE, held);
    }
    Stretch longer = (held == heldNow ? window : Stretch.NONE).plus(seconds, drained);
    OptionalDouble measured = longer.rate();
    boolean known = measured.isPresent() && longer.messages() > 0;
    return new Peak(known ? Double.valueOf(measured.getAsDouble()) : rate, longer, heldNow);
  }
}

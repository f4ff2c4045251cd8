package io.lagdrill.engine;

import org.jspecify.annotations.Nullable;

/**
 * The state of one guard.
 *
 * @param since when its condition began to hold, or null if it does not hold
 * @param blindSince when its signal went stale, or null if it is not stale
 * @param throttle the caps that it sets while it fires, if its action has any
 * @param ramp the caps that it sets at all times, if its action is to throttle
 */
public record GuardState(
    @Nullable Double since,
    @Nullable Double blindSince,
    boolean firing,
    @Nullable ThrottleController throttle,
    @Nullable RampLimiter ramp) {
  static final GuardState IDLE = new GuardState(null, null, false, null, null);

  public boolean blind() {
    return blindSince != null;
  }

  /** Returns the state for a phase to which the guard does not apply, which keeps only the ramp. */
  GuardState reset() {
    return IDLE.with(ramp);
  }

  GuardState with(@Nullable RampLimiter next) {
    return new GuardState(since, blindSince, firing, throttle, next);
  }
}

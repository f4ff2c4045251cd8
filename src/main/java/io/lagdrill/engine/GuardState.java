package io.lagdrill.engine;

import org.jspecify.annotations.Nullable;

/**
 * One guard's state.
 *
 * @param since when its condition began to hold
 * @param blindSince when its source went quiet
 * @param throttle the caps that it sets while it fires, if its action has any
 * @param ramp the caps that it sets at all times, if its action throttles
 */
public record GuardState(
    @Nullable Double since,
    @Nullable Double blindSince,
    boolean firing,
    @Nullable ThrottleController throttle,
    @Nullable RampLimiter ramp) {
  static final GuardState QUIET = new GuardState(null, null, false, null, null);

  public boolean blind() {
    return blindSince != null;
  }

  /** In a phase that it does not watch, it keeps only what its ramp has learnt. */
  GuardState quiet() {
    return QUIET.with(ramp);
  }

  GuardState with(@Nullable RampLimiter next) {
    return new GuardState(since, blindSince, firing, throttle, next);
  }
}

package io.lagdrill.engine;

import org.jspecify.annotations.Nullable;

/**
 * One guard's state.
 *
 * @param since when its condition began to hold
 * @param blindSince when its source went quiet
 * @param throttle the caps that it sets while it fires, if its action has any
 */
public record Watch(
    @Nullable Double since,
    @Nullable Double blindSince,
    boolean firing,
    @Nullable Throttle throttle) {
  static final Watch QUIET = new Watch(null, null, false, null);

  public boolean blind() {
    return blindSince != null;
  }
}

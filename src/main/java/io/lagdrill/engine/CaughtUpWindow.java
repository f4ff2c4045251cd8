package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long a group's lag has stayed within its allowance under live traffic.
 *
 * @param since when it came inside, or null while it is outside
 * @param lags at the latest ticks inside, oldest first
 */
public record CaughtUpWindow(@Nullable Double since, List<Long> lags) {
  static final CaughtUpWindow NONE = new CaughtUpWindow(null, List.of());
  private static final int TICKS = 5;

  CaughtUpWindow after(double elapsed, long lag) {
    List<Long> recent =
        new ArrayList<>(lags.subList(Math.max(0, lags.size() - TICKS), lags.size()));
    recent.add(lag);
    return new CaughtUpWindow(requireNonNullElse(since, elapsed), recent);
  }

  /** Whether it has been inside for 5 s and is no higher than it was then. */
  boolean settled() {
    return lags.size() > TICKS && lags.get(TICKS) <= lags.get(0);
  }
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how long a group's lag has stayed within its allowance. Under live traffic lag never stays
 * at 0, so this decides when the group has caught up.
 *
 * @param since when the lag came within the allowance, or null while it is above it
 * @param lags the lag at the latest ticks within the allowance, oldest first
 */
public record LowLagHistory(@Nullable Double since, List<Long> lags) {
  static final LowLagHistory NONE = new LowLagHistory(null, List.of());
  private static final int TICKS = 5;

  LowLagHistory after(double elapsed, long lag) {
    List<Long> recent =
        new ArrayList<>(lags.subList(Math.max(0, lags.size() - TICKS), lags.size()));
    recent.add(lag);
    return new LowLagHistory(requireNonNullElse(since, elapsed), recent);
  }

  /**
   * Returns whether the lag has been within the allowance for 5 s and has not grown in that time.
   */
  boolean settled() {
    return lags.size() > TICKS && lags.get(TICKS) <= lags.getFirst();
  }
}

package io.lagdrill.engine.search;

import io.lagdrill.drill.Drill;
import org.jspecify.annotations.Nullable;

/**
 * How a search ended.
 *
 * @param limitedBy the canary or guard that stood in the way of a higher rate, or null if none did
 * @param highLevel the lowest level that is known to be too high, or null if there is none
 */
public record SearchResult(Outcome outcome, @Nullable String limitedBy, @Nullable Double highLevel)
    implements SearchPlanner.Next {

  /** The ways in which a search can end. */
  public enum Outcome {
    ANSWERED,
    /** The lowest rate that the search tries broke a limit each time. */
    LOWEST_RATE_BREAKS,
    /** A limit stayed broken although the steered groups had stopped. */
    BROKEN_AT_REST,
    /** Limits broke at some rates and held at higher ones, so the rate does not decide it. */
    NOISY
  }

  public boolean isLimitedByCanary(Drill drill) {
    return limitedBy != null && drill.canaries().containsKey(limitedBy);
  }
}

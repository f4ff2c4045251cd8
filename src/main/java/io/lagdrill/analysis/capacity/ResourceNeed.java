package io.lagdrill.analysis.capacity;

import org.jspecify.annotations.Nullable;

/**
 * The amount of a resource that production needs to meet the budget.
 *
 * @param group the group that needs it, or null if all groups share it
 * @param current the amount that there is now, or NaN if its source is {@link Source#UNKNOWN}
 */
public record ResourceNeed(
    Resource resource,
    @Nullable String group,
    CapacityFigure needed,
    double current,
    Source source) {

  /** The resources that are sized. The database's are rates, and the others are counts. */
  public enum Resource {
    CONSUMERS,
    PARTITIONS,
    BROKERS,
    DATABASE_ROWS,
    DATABASE_STATEMENTS
  }

  /** Where the current amount comes from. */
  public enum Source {
    GROUP_SETTINGS,
    RIG,
    PRODUCTION,
    DECLARED,
    OBSERVED,
    UNKNOWN
  }
}

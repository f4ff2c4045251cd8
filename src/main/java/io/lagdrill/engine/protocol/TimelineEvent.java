package io.lagdrill.engine.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** One event on a run's timeline, at a time in seconds on the drill's clock. */
public record TimelineEvent(double elapsed, Type type, String text) {

  /**
   * Creates the event for a rebalance that no order caused. Run directories identify it only by its
   * text, so the wording is part of their format and must not change.
   */
  public static TimelineEvent unplannedRebalance(double elapsed, String group) {
    return new TimelineEvent(elapsed, Type.REBALANCE, group + " rebalances");
  }

  public boolean isUnplannedRebalanceOf(String group) {
    return equals(unplannedRebalance(elapsed, group));
  }

  /** The subject of an event. */
  public enum Type {
    PHASE,
    STEP,
    GUARD,
    BREAKER,
    REBALANCE,
    FAULT,
    NOTE;

    @JsonValue
    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}

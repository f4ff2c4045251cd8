package io.lagdrill.engine.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** One line of the timeline. */
public record TimelineEvent(double elapsed, Type type, String text) {

  /** Run directories keep only the text, so this wording is part of their format. */
  public static TimelineEvent unorderedRebalance(double elapsed, String group) {
    return new TimelineEvent(elapsed, Type.REBALANCE, group + " rebalances");
  }

  public boolean isUnorderedRebalanceOf(String group) {
    return equals(unorderedRebalance(elapsed, group));
  }

  /** What it is about. */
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

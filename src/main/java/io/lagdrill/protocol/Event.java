package io.lagdrill.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** One line of the timeline. */
public record Event(double elapsed, Type type, String text) {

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

package io.lagdrill.drill;

import java.time.Duration;
import java.util.List;

/** One entry of {@code guards}. */
public record Guard(
    @Setting("`SIGNAL > VALUE` or `SIGNAL < VALUE`.") Condition when,
    @Setting(
            scaled = true,
            key = "for",
            defaultValue = "0",
            value = "How long the condition must hold.")
        Duration held,
    @Setting("The phases it watches, by name or kind. Left out, all.") List<String> during,
    @Setting("What it does.") Action then) {

  /** A signal against a line, with the text as it was typed. */
  public record Condition(String text, String signal, Threshold threshold) {
    /** Whether the trouble lies above the line. */
    public boolean upper() {
      return threshold.holds(Double.POSITIVE_INFINITY);
    }
  }

  /** What a firing guard does. */
  public enum Action {
    WARN,
    HOLD_LOAD,
    THROTTLE_LOAD,
    THROTTLE_DRAIN,
    DEGRADE,
    ABORT
  }

  public boolean watches(Phase phase) {
    return during.isEmpty() || during.stream().anyMatch(phase::is);
  }
}

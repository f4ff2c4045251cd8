package io.lagdrill.drill;

import java.time.Duration;
import java.util.List;

/** One entry of {@code guards}, which takes an action while a signal is past a threshold. */
public record Guard(
    @Setting("`SIGNAL > VALUE` or `SIGNAL < VALUE`.") Condition when,
    @Setting(
            scaled = true,
            key = "for",
            defaultValue = "0",
            value = "How long the condition must hold.")
        Duration holdDuration,
    @Setting("The phases it watches, by name or kind. Left out, all.") List<String> during,
    @Setting("What it does.") Action then) {

  /** A comparison of a signal with a threshold, which keeps its text as it was typed. */
  public record Condition(String text, String signal, Threshold threshold) {
    /** Returns whether the guard fires above its threshold rather than below it. */
    public boolean firesAbove() {
      return threshold.holds(Double.POSITIVE_INFINITY);
    }
  }

  /** The action that a guard takes when it fires. */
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

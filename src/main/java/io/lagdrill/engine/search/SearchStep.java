package io.lagdrill.engine.search;

import io.lagdrill.drill.Canary;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rate that a search held, and what came of it. Rates are messages a second.
 *
 * @param level the rate that the steered groups were allowed together
 * @param from when the hold began, on the drill's clock
 * @param caps the cap of each steered group
 * @param rates what each group drained, steered or not
 * @param brokenBy the name of the canary or the text of the guard whose limit broke, or null
 * @param sudden whether it broke in one second and without warning, as it does in a stall
 * @param slowRequests each canary's requests over its limit, as a share of the fewest that break
 *     the limit in one window
 * @param ceiling the level at which an `abort` guard is expected to come close to firing, or null
 * @param checkpoint whether Postgres began a checkpoint early enough for the hold to see its effect
 */
public record SearchStep(
    Kind kind,
    double level,
    double from,
    double to,
    Map<String, Double> caps,
    Map<String, Double> rates,
    @Nullable String brokenBy,
    boolean sudden,
    Map<String, Double> slowRequests,
    @Nullable Ceiling ceiling,
    boolean checkpoint) {

  /** A group that drains less than this share of its cap cannot go faster. */
  static final double SATURATED_SHARE = 0.85;

  /** Why a rate is held, which decides for how long. */
  public enum Kind {
    /** No limit has broken yet. */
    RAISE(3),
    /** The rate lies between one that kept the limits and one that did not. */
    NARROW(5),
    /** A slightly lower rate broke a limit, and that may have been chance. */
    REPEAT(Canary.WINDOW_SECONDS),
    /** The rate is the answer, if it keeps the limits for longer. */
    CONFIRM(3 * Canary.WINDOW_SECONDS),
    /** The steered groups drain nothing, to show whether slow requests come without them too. */
    CONTROL(2 * Canary.WINDOW_SECONDS),
    /** The drain was stopped. This is a step only if a limit stayed broken all the same. */
    REST(0);

    final double minSeconds;

    Kind(double minSeconds) {
      this.minSeconds = minSeconds;
    }
  }

  /** A level that must not be tried, because a guard would abort the drill soon after it. */
  public record Ceiling(double level, String guard) {}

  public boolean passed() {
    return brokenBy == null;
  }

  public double seconds() {
    return to - from;
  }

  /**
   * Returns the rate that this step has tried for a group: what it drained, but no more than its
   * cap.
   */
  public double rate(String group) {
    return Math.min(
        rates.getOrDefault(group, 0.0), caps.getOrDefault(group, Double.POSITIVE_INFINITY));
  }

  public double totalRate() {
    return rates.keySet().stream().mapToDouble(this::rate).sum();
  }

  /**
   * Returns the total that the groups would have drained if each steered one had reached its cap.
   */
  public double allowedRate() {
    return rates.keySet().stream()
        .mapToDouble(group -> caps.getOrDefault(group, rate(group)))
        .sum();
  }

  public boolean saturated(String group) {
    return rate(group) < SATURATED_SHARE * caps.getOrDefault(group, 0.0);
  }

  /** Returns whether no steered group could drain as fast as it was allowed to. */
  public boolean saturated() {
    return caps.keySet().stream().allMatch(this::saturated);
  }

  /** Returns the level, or what the groups drained if none of them reached it. */
  double reachedLevel() {
    return saturated() ? caps.keySet().stream().mapToDouble(this::rate).sum() : level;
  }
}

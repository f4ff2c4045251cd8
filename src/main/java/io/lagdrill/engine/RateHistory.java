package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rates of recent ticks, so that a reading that arrives late can be matched to the rate
 * that caused it.
 *
 * @param lastStop when a pause or a fault last brought the rate down, or null if none has
 */
public record RateHistory(List<Tick> ticks, @Nullable Double lastStop) {
  static final RateHistory EMPTY = new RateHistory(List.of(), null);

  private static final double RECENT_SECONDS = 10;
  private static final double RETENTION_WITHOUT_READING_SECONDS = 60;

  private static final double REPORTING_DELAY_SECONDS = 1.5;
  private static final double STEADY_RATIO = 0.9;

  /** A reading over a window up to this long is treated as a plain average. */
  private static final double SHORT_WINDOW_SECONDS = 1.2;

  /** The rate between two times on the drill's clock. */
  public record Tick(double from, double to, double rate) {}

  /** The lowest and the highest that the rate can have been during a reading. */
  record Bounds(double min, double max) {}

  /** Adds a tick, and drops those that are neither recent nor covered by the reading. */
  RateHistory plus(Tick tick, boolean stopped, @Nullable Reading reading) {
    double keepFrom =
        reading == null
            ? tick.to() - RETENTION_WITHOUT_READING_SECONDS
            : Math.min(tick.to() - RECENT_SECONDS, start(reading));
    List<Tick> kept = new ArrayList<>(ticks);
    kept.removeIf(earlier -> earlier.to() <= keepFrom || earlier.to() > tick.from() + 0.01);
    kept.add(tick);
    return new RateHistory(kept, stopped ? Double.valueOf(tick.from()) : lastStop);
  }

  /** Returns the highest rate among the recent ticks that came after the last stop. */
  double highestRecent() {
    double since =
        Math.max(
            end() - RECENT_SECONDS, lastStop == null ? Double.NEGATIVE_INFINITY : lastStop + 0.01);
    return ticks.stream().filter(tick -> tick.to() > since).mapToDouble(Tick::rate).max().orElse(0);
  }

  /** Returns whether a reading covers only time after the last stop. */
  boolean isAfterLastStop(Reading reading) {
    return lastStop == null || start(reading) >= lastStop;
  }

  /**
   * Returns bounds on the rate during a reading. A source with a long window may give more weight
   * to either half of it, so the means of the two halves are the bounds. Time before the first tick
   * counts as idle.
   */
  Bounds boundsDuring(Reading reading) {
    double end = Math.min(reading.to(), end());
    double start = Math.min(start(reading), end - 1);
    if (end - start <= SHORT_WINDOW_SECONDS) {
      return new Bounds(mean(start, end), mean(start, end));
    }
    double older = mean(start, (start + end) / 2);
    double newer = mean((start + end) / 2, end);
    return new Bounds(Math.min(older, newer), Math.max(older, newer));
  }

  /**
   * Returns whether the rate was steady during a reading, and before it for as long as a source may
   * report late.
   */
  boolean steadyDuring(Reading reading) {
    Reading longer =
        new Reading(reading.value(), start(reading) - REPORTING_DELAY_SECONDS, reading.to());
    Bounds rate = boundsDuring(longer);
    return isAfterLastStop(longer) && rate.min() >= STEADY_RATIO * rate.max();
  }

  private double end() {
    return ticks.isEmpty() ? 0 : ticks.getLast().to();
  }

  /**
   * Returns the start of a reading's window. A gauge takes a moment to follow the rate, so every
   * window is at least a second long.
   */
  private static double start(Reading reading) {
    return Math.min(reading.from(), reading.to() - 1);
  }

  private double mean(double from, double to) {
    double sum = 0;
    for (Tick tick : ticks) {
      sum += tick.rate() * Math.max(0, Math.min(to, tick.to()) - Math.max(from, tick.from()));
    }
    return sum / (to - from);
  }
}

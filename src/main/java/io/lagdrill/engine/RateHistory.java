package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rates of recent ticks, by which a reading that comes late is matched to its cause.
 *
 * @param stop when a pause or a fault last brought the rate down; null if none has
 */
public record RateHistory(List<Tick> ticks, @Nullable Double stop) {
  static final RateHistory EMPTY = new RateHistory(List.of(), null);

  private static final double RECENT_SECONDS = 10;
  private static final double SECONDS_KEPT_WITHOUT_A_READING = 60;

  private static final double REPORTING_DELAY = 1.5;
  private static final double STEADY = 0.9;

  /** Sources that cover no more than this average it evenly. */
  private static final double SHORT_WINDOW = 1.2;

  /** The rate between two times of the drill's clock. */
  public record Tick(double from, double to, double rate) {}

  /** The least and the most that the rate behind a reading can have been. */
  record Bounds(double least, double most) {}

  /** With one more tick, and without those that neither count as recent nor lie under a reading. */
  RateHistory plus(Tick tick, boolean stopped, @Nullable Reading reading) {
    double needed =
        reading == null
            ? tick.to() - SECONDS_KEPT_WITHOUT_A_READING
            : Math.min(tick.to() - RECENT_SECONDS, start(reading));
    List<Tick> kept = new ArrayList<>(ticks);
    kept.removeIf(earlier -> earlier.to() <= needed || earlier.to() > tick.from() + 0.01);
    kept.add(tick);
    return new RateHistory(kept, stopped ? Double.valueOf(tick.from()) : stop);
  }

  /** Since the last stop, too. */
  double highestRecent() {
    double since =
        Math.max(end() - RECENT_SECONDS, stop == null ? Double.NEGATIVE_INFINITY : stop + 0.01);
    return ticks.stream().filter(tick -> tick.to() > since).mapToDouble(Tick::rate).max().orElse(0);
  }

  /** Whether a reading owes nothing to the time before the last stop. */
  boolean sinceStop(Reading reading) {
    return stop == null || start(reading) >= stop;
  }

  /**
   * A source with a long window may weigh either half of it more. Time before the first tick is
   * idle.
   */
  Bounds behind(Reading reading) {
    double end = Math.min(reading.to(), end());
    double start = Math.min(start(reading), end - 1);
    if (end - start <= SHORT_WINDOW) {
      return new Bounds(mean(start, end), mean(start, end));
    }
    double older = mean(start, (start + end) / 2);
    double newer = mean((start + end) / 2, end);
    return new Bounds(Math.min(older, newer), Math.max(older, newer));
  }

  /**
   * Whether the rate was level behind a reading, and for as long before as a source may report
   * late.
   */
  boolean steadyBehind(Reading reading) {
    Reading longer = new Reading(reading.value(), start(reading) - REPORTING_DELAY, reading.to());
    Bounds rate = behind(longer);
    return sinceStop(longer) && rate.least() >= STEADY * rate.most();
  }

  private double end() {
    return ticks.isEmpty() ? 0 : ticks.get(ticks.size() - 1).to();
  }

  /** A level needs a moment to follow the rate, so it is taken to describe the second before it. */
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

package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Computes the rate of a counter that may advance in jumps, as Postgres's statistics do.
 *
 * <p>While the counter jumps at least twice in a window, its growth is averaged under a Hann
 * window. That gives no weight to the edges, so it hardly matters on which side of an edge a jump
 * falls. A slower counter is accurate only just after it jumps, so its rate is measured from one
 * burst of jumps to the next, and holds until another burst is overdue.
 */
final class CounterRate {
  /** The window for a counter that is always up to date. */
  static final double SHORT_WINDOW_SECONDS = 1.5;

  /** An idle Postgres backend reports within 10 s; after a longer gap, the counter has stopped. */
  private static final double MAX_GAP_SECONDS = 12;

  private final double windowSeconds;
  private final List<Sample> samples = new ArrayList<>();
  private @Nullable Burst previous;
  private @Nullable Burst latest;

  private record Sample(double time, double count) {}

  /** A run of jumps that follow each other closely, with the count after the last of them. */
  private record Burst(double start, double end, double count) {}

  CounterRate(double windowSeconds) {
    this.windowSeconds = windowSeconds;
  }

  /**
   * Adds a sample, and returns the rate if it is known yet. If the count or the clock went
   * backwards, the measurement restarts.
   *
   * @param time seconds on the clock of the server that keeps the counter, so that a slow request
   *     does not distort the rate
   * @param elapsed the same moment on the drill's clock
   */
  Optional<Reading> sample(double time, double count, double elapsed) {
    Sample last = samples.isEmpty() ? null : samples.getLast();
    if (last == null || count < last.count() || time <= last.time()) {
      samples.clear();
      samples.add(new Sample(time, count));
      previous = null;
      latest = null;
      return Optional.empty();
    }
    samples.add(new Sample(time, count));
    while (samples.get(1).time() <= time - windowSeconds) {
      samples.remove(0);
    }
    if (count > last.count()) {
      if (latest != null && time - latest.end() <= windowSeconds / 2) {
        latest = new Burst(latest.start(), time, count);
      } else {
        previous = latest;
        latest = new Burst(time, time, count);
      }
    }
    if (previous != null && latest != null && isShort(previous) && isShort(latest)) {
      double gap = latest.end() - previous.end();
      if (gap <= MAX_GAP_SECONDS && time - latest.end() <= Math.min(MAX_GAP_SECONDS, 1.5 * gap)) {
        double rate = (latest.count() - previous.count()) / gap;
        return Optional.of(new Reading(rate, elapsed - (time - previous.end()), elapsed));
      }
    }
    double covered = time - samples.getFirst().time();
    return covered < windowSeconds
        ? Optional.empty()
        : Optional.of(new Reading(weightedRate(time), elapsed - covered, elapsed));
  }

  private boolean isShort(Burst burst) {
    return burst.end() - burst.start() < windowSeconds / 2;
  }

  private double weightedRate(double now) {
    double rate = 0;
    for (int i = 1; i < samples.size(); i++) {
      Sample from = samples.get(i - 1);
      Sample to = samples.get(i);
      double weight = weightOfLast(now - from.time()) - weightOfLast(now - to.time());
      rate += weight * (to.count() - from.count()) / (to.time() - from.time());
    }
    return rate;
  }

  /** Returns the area under the Hann window over its most recent {@code seconds}. */
  private double weightOfLast(double seconds) {
    double share = Math.min(1, seconds / windowSeconds);
    return share - Math.sin(2 * Math.PI * share) / (2 * Math.PI);
  }
}

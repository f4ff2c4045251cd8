package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rate of a counter that may move in steps, as Postgres's statistics do.
 *
 * <p>While it moves at least twice in a window, its growth is averaged under a Hann curve: that
 * gives no weight to the window's edges, so it hardly matters on which side of one a step falls. A
 * slower counter tells the truth only when it moves, so its rate runs from one move to the next and
 * stands until another is overdue.
 */
final class CounterRate {
  /** For a counter that is always up to date. */
  static final double PROMPT = 1.5;

  /** An idle Postgres backend reports within 10 s; a longer silence is a counter at rest. */
  private static final double LONGEST_GAP = 12;

  private final double window;
  private final List<Sample> samples = new ArrayList<>();
  private @Nullable Move earlier;
  private @Nullable Move latest;

  private record Sample(double time, double count) {}

  /** Steps that follow each other closely, and the count after them. */
  private record Move(double start, double end, double count) {}

  CounterRate(double windowSeconds) {
    this.window = windowSeconds;
  }

  /**
   * Takes a sample. A count or a clock that went back starts the measurement afresh.
   *
   * @param time on the clock of whoever keeps the counter, which no delay in asking distorts
   * @param elapsed the same moment on the drill's clock
   */
  Optional<Reading> sample(double time, double count, double elapsed) {
    Sample last = samples.isEmpty() ? null : samples.get(samples.size() - 1);
    if (last == null || count < last.count() || time <= last.time()) {
      samples.clear();
      samples.add(new Sample(time, count));
      earlier = null;
      latest = null;
      return Optional.empty();
    }
    samples.add(new Sample(time, count));
    while (samples.get(1).time() <= time - window) {
      samples.remove(0);
    }
    if (count > last.count()) {
      if (latest != null && time - latest.end() <= window / 2) {
        latest = new Move(latest.start(), time, count);
      } else {
        earlier = latest;
        latest = new Move(time, time, count);
      }
    }
    if (earlier != null && latest != null && brief(earlier) && brief(latest)) {
      double gap = latest.end() - earlier.end();
      if (gap <= LONGEST_GAP && time - latest.end() <= Math.min(LONGEST_GAP, 1.5 * gap)) {
        double rate = (latest.count() - earlier.count()) / gap;
        return Optional.of(new Reading(rate, elapsed - (time - earlier.end()), elapsed));
      }
    }
    double covered = time - samples.get(0).time();
    return covered < window
        ? Optional.empty()
        : Optional.of(new Reading(weighted(time), elapsed - covered, elapsed));
  }

  private boolean brief(Move move) {
    return move.end() - move.start() < window / 2;
  }

  private double weighted(double now) {
    double rate = 0;
    for (int i = 1; i < samples.size(); i++) {
      Sample from = samples.get(i - 1);
      Sample to = samples.get(i);
      double weight = weightOfLast(now - from.time()) - weightOfLast(now - to.time());
      rate += weight * (to.count() - from.count()) / (to.time() - from.time());
    }
    return rate;
  }

  /** The area under the Hann curve over the last so many seconds. */
  private double weightOfLast(double seconds) {
    double share = Math.min(1, seconds / window);
    return share - Math.sin(2 * Math.PI * share) / (2 * Math.PI);
  }
}

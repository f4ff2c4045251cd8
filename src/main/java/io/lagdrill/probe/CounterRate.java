package io.lagdrill.probe;

import io.lagdrill.signal.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rate of a counter that may move in steps, as Postgres's statistics do.
 *
 * <p>Only at a step does such a counter tell the truth, so a rate runs from one step to another at
 * least {@code span} earlier. The rates that end in the last half span are averaged, which evens
 * out where the samples happened to fall. When the next step is overdue the rate is 0.
 */
final class CounterRate {
  /** An idle Postgres backend reports within 10 s; a longer silence is a counter at rest. */
  private static final double LONGEST_GAP = 12;

  /** Samples come a little early or late; a span that is short by this share still counts. */
  private static final double SLACK = 0.06;

  private final double span;
  private final List<Step> steps = new ArrayList<>();
  private @Nullable Step last;
  private double first;
  private double sampled;

  /**
   * @param gap seconds since the step before, or infinite for the first after a rest
   * @param before the count until this step
   */
  private record Step(double time, double count, double gap, double before) {}

  /** A stretch of time and what was counted in it. */
  private record Stretch(double from, double counted, double longestGap) {}

  CounterRate(double spanSeconds) {
    this.span = spanSeconds;
  }

  /**
   * Takes a sample. A count or a clock that went back starts the measurement afresh.
   *
   * @param time on the clock of whoever keeps the counter, which no delay in asking distorts
   * @param elapsed the same moment on the drill's clock
   */
  Optional<Reading> sample(double time, double count, double elapsed) {
    if (last == null || count < last.count() || time < sampled) {
      steps.clear();
      first = time;
      last = new Step(Double.NEGATIVE_INFINITY, count, Double.POSITIVE_INFINITY, count);
    } else if (count > last.count()) {
      double gap = time - last.time();
      boolean rested = gap > LONGEST_GAP && time - sampled < span;
      if (!rested && steps.isEmpty()) {
        steps.add(new Step(sampled, last.count(), Double.POSITIVE_INFINITY, last.count()));
        gap = time - sampled;
      }
      last = new Step(time, count, rested ? Double.POSITIVE_INFINITY : gap, last.count());
      steps.add(last);
    }
    sampled = time;
    while (steps.size() > 2 && steps.get(1).time() < time - 2 * span - LONGEST_GAP) {
      steps.remove(0);
    }
    return rate(time, last.time())
        .map(r -> new Reading(r.value(), elapsed - (time - r.from()), elapsed));
  }

  private Optional<Reading> rate(double now, double lastStep) {
    double counted = 0;
    double seconds = 0;
    double from = now;
    double gap = 0;
    for (int end = steps.size() - 1;
        end >= 0 && lastStep - steps.get(end).time() < span / 2 * (1 - SLACK);
        end--) {
      Stretch stretch = endingAt(end);
      if (stretch.from() >= first - span * SLACK) {
        counted += stretch.counted();
        seconds += steps.get(end).time() - stretch.from();
        from = Math.min(from, stretch.from());
        gap = Math.max(gap, stretch.longestGap());
      }
    }
    double patience = Math.min(LONGEST_GAP, Math.max(span, 1.5 * gap + 0.5));
    double quietSince = Math.max(lastStep, first);
    if (now - quietSince > patience) {
      return Optional.of(new Reading(0, Math.max(quietSince, now - span), now));
    }
    return seconds > 0 ? Optional.of(new Reading(counted / seconds, from, now)) : Optional.empty();
  }

  /** Back to a step at least a span earlier, or else a span back into the rest before the steps. */
  private Stretch endingAt(int end) {
    Step to = steps.get(end);
    double longest = 0;
    int at = end;
    while (at > 0 && Double.isFinite(steps.get(at).gap())) {
      longest = Math.max(longest, steps.get(at).gap());
      Step earlier = steps.get(--at);
      if (to.time() - earlier.time() >= span * (1 - SLACK)) {
        return new Stretch(earlier.time(), to.count() - earlier.count(), longest);
      }
    }
    return new Stretch(to.time() - span, to.count() - steps.get(at).before(), longest);
  }
}

package io.lagdrill.core.signal;

import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/**
 * The latencies of some requests, as a count for each value. It stays small however many requests
 * it holds, and is cheap to store for every second. A latency is rounded up to three significant
 * digits that end in 0 or 5, so a comparison with a limit such as 20ms or 125ms is exact.
 */
public final class LatencyCounts {
  private final NavigableMap<Long, Long> countByMicros = new TreeMap<>();
  private long total;

  public void add(double seconds) {
    long micros = Math.max(0, Math.round(seconds * 1e6));
    long step = 5;
    while (micros > 200 * step) {
      step *= 10;
    }
    add((micros + step - 1) / step * step, 1);
  }

  private void add(long micros, long count) {
    countByMicros.compute(
        micros,
        (value, before) -> {
          long after = (before == null ? 0 : before) + count;
          return after == 0 ? null : Long.valueOf(after);
        });
    total += count;
  }

  public void addAll(LatencyCounts other) {
    other.countByMicros.forEach(this::add);
  }

  /** Takes away latencies that were added earlier. */
  public void removeAll(LatencyCounts other) {
    other.countByMicros.forEach((micros, count) -> add(micros, -count));
  }

  public long requests() {
    return total;
  }

  /** Returns the latency in seconds that at most a hundredth of the requests exceed. */
  public OptionalDouble p99() {
    return p99(total);
  }

  /**
   * Returns the same as if there were at least so many requests, of which the missing ones were
   * fast.
   */
  public OptionalDouble p99(long requests) {
    return exceededBy(Math.min(total - 1, allowedAboveP99(Math.max(total, requests))));
  }

  public OptionalDouble median() {
    return exceededBy(total / 2);
  }

  /** Returns how many of some requests may be over a limit while their 99th percentile is not. */
  public static long allowedAboveP99(long requests) {
    return requests / 100;
  }

  private OptionalDouble exceededBy(long requests) {
    long slower = 0;
    for (Map.Entry<Long, Long> value : countByMicros.descendingMap().entrySet()) {
      slower += value.getValue();
      if (slower > requests) {
        return OptionalDouble.of(value.getKey() / 1e6);
      }
    }
    return OptionalDouble.empty();
  }

  /**
   * Returns the text that {@link #parse} reads back, such as {@code 950 1050x3}, in microseconds.
   */
  public String text() {
    StringJoiner text = new StringJoiner(" ");
    countByMicros.forEach((micros, count) -> text.add(micros + (count == 1 ? "" : "x" + count)));
    return text.toString();
  }

  public static LatencyCounts parse(String text) {
    LatencyCounts counts = new LatencyCounts();
    for (String entry : StringUtils.split(text, ' ')) {
      int times = entry.indexOf('x');
      counts.add(
          Long.parseLong(entry, 0, times < 0 ? entry.length() : times, 10),
          times < 0 ? 1 : Long.parseLong(entry, times + 1, entry.length(), 10));
    }
    return counts;
  }
}

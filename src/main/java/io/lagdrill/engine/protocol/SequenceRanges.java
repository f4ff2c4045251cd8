package io.lagdrill.engine.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A set of sequence numbers that is stored as ranges, so its memory grows with its gaps and not
 * with its size. It is not thread-safe.
 */
public final class SequenceRanges {
  /** This maps the start of each range to its exclusive end. No two ranges overlap or touch. */
  private final NavigableMap<Long, Long> ranges = new TreeMap<>();

  /**
   * Adds the range {@code [from, to)}, and returns how many of its members were already present.
   */
  public long add(long from, long to) {
    if (from >= to) {
      return 0;
    }
    long alreadyPresent = 0;
    long start = from;
    long end = to;
    for (Map.Entry<Long, Long> range = ranges.floorEntry(to);
        range != null && range.getValue() >= from;
        range = ranges.floorEntry(to)) {
      alreadyPresent += Math.min(to, range.getValue()) - Math.max(from, range.getKey());
      start = Math.min(start, range.getKey());
      end = Math.max(end, range.getValue());
      ranges.remove(range.getKey());
    }
    ranges.put(start, end);
    return alreadyPresent;
  }

  public long size() {
    return ranges.entrySet().stream().mapToLong(range -> range.getValue() - range.getKey()).sum();
  }

  /** Returns the highest member plus one, or 0 if the set is empty. */
  public long end() {
    return ranges.isEmpty() ? 0 : ranges.lastEntry().getValue();
  }

  public SequenceRanges union(SequenceRanges other) {
    SequenceRanges union = new SequenceRanges();
    union.ranges.putAll(ranges);
    other.ranges.forEach(union::add);
    return union;
  }

  /** Returns how many members are not in the other set. */
  public long missingFrom(SequenceRanges other) {
    return union(other).size() - other.size();
  }

  /** Returns the start and the exclusive end of each range, in ascending order. */
  @JsonValue
  long[] bounds() {
    return ranges.entrySet().stream()
        .flatMapToLong(range -> LongStream.of(range.getKey(), range.getValue()))
        .toArray();
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static SequenceRanges of(long... bounds) {
    SequenceRanges set = new SequenceRanges();
    for (int i = 0; i < bounds.length; i += 2) {
      set.add(bounds[i], bounds[i + 1]);
    }
    return set;
  }
}

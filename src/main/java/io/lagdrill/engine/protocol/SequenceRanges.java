package io.lagdrill.engine.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A set of sequences whose memory follows its gaps, not its size. Not safe between threads. */
public final class SequenceRanges {
  /** First member to one past the last. No two touch. */
  private final NavigableMap<Long, Long> ranges = new TreeMap<>();

  /** Adds {@code from} up to but not including {@code to}, and says how many were in already. */
  public long add(long from, long to) {
    if (from >= to) {
      return 0;
    }
    long known = 0;
    long start = from;
    long end = to;
    for (Map.Entry<Long, Long> range = ranges.floorEntry(to);
        range != null && range.getValue() >= from;
        range = ranges.floorEntry(to)) {
      known += Math.min(to, range.getValue()) - Math.max(from, range.getKey());
      start = Math.min(start, range.getKey());
      end = Math.max(end, range.getValue());
      ranges.remove(range.getKey());
    }
    ranges.put(start, end);
    return known;
  }

  public long size() {
    return ranges.entrySet().stream().mapToLong(range -> range.getValue() - range.getKey()).sum();
  }

  /** One past the highest member; 0 when empty. */
  public long end() {
    return ranges.isEmpty() ? 0 : ranges.lastEntry().getValue();
  }

  public SequenceRanges union(SequenceRanges other) {
    SequenceRanges union = new SequenceRanges();
    union.ranges.putAll(ranges);
    other.ranges.forEach(union::add);
    return union;
  }

  /** How many members are not in the other set. */
  public long missingFrom(SequenceRanges other) {
    return union(other).size() - other.size();
  }

  /** Starts and ends in turn. */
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

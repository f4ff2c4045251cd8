package io.lagdrill.runtime.audit;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.engine.protocol.SequenceRanges;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Merges the rows of one stream into runs of consecutive sequence numbers, and counts duplicated
 * and reordered rows. Rows may come in any order. Memory grows with the number of gaps among the
 * rows seen so far.
 */
final class FoundSequences {
  /**
   * The key is a run's first sequence. No two runs touch, except that the current one may have
   * grown up to the next.
   */
  private final NavigableMap<Long, Run> runs = new TreeMap<>();

  private Run current = new Run(-2, -2, 0, 0);
  private long nextRunStart;
  private long duplicated;
  private long reordered;

  /**
   * The sequences from {@code from} up to but excluding {@code to}, with the ordinals of the first
   * and the last.
   */
  private static final class Run {
    final long from;
    final long firstOrdinal;
    long to;
    long lastOrdinal;

    Run(long from, long to, long firstOrdinal, long lastOrdinal) {
      this.from = from;
      this.to = to;
      this.firstOrdinal = firstOrdinal;
      this.lastOrdinal = lastOrdinal;
    }
  }

  void add(long sequence, long ordinal) {
    if (sequence == current.to && sequence + 1 < nextRunStart) {
      reordered += ordinal < current.lastOrdinal ? 1 : 0;
      current.to++;
      current.lastOrdinal = ordinal;
    } else {
      add(new Run(sequence, sequence + 1, ordinal, ordinal));
    }
  }

  /** Merges in the rows of the same stream that another part of the scan found. */
  void addAll(FoundSequences other) {
    other.runs.values().forEach(this::add);
    duplicated += other.duplicated;
    reordered += other.reordered;
  }

  private void add(Run added) {
    Run run = added;
    for (Map.Entry<Long, Run> near = runs.floorEntry(run.to);
        near != null && near.getValue().to >= run.from;
        near = runs.floorEntry(run.to)) {
      runs.remove(near.getKey());
      run = join(near.getValue(), run);
    }
    runs.put(run.from, run);
    current = run;
    nextRunStart = requireNonNullElse(runs.higherKey(run.from), Long.MAX_VALUE);
  }

  private Run join(Run one, Run other) {
    Run first = one.from <= other.from ? one : other;
    Run second = first == one ? other : one;
    duplicated += Math.min(first.to, second.to) - second.from;
    reordered += first.to == second.from && second.firstOrdinal < first.lastOrdinal ? 1 : 0;
    Run last = first.to >= second.to ? first : second;
    return new Run(first.from, last.to, first.firstOrdinal, last.lastOrdinal);
  }

  SequenceRanges sequences() {
    SequenceRanges all = new SequenceRanges();
    runs.values().forEach(run -> all.add(run.from, run.to));
    return all;
  }

  long duplicated() {
    return duplicated;
  }

  /** Returns how many rows were written before the stored row that precedes them in sequence. */
  long reordered() {
    long acrossGaps = 0;
    long before = Long.MIN_VALUE;
    for (Run run : runs.values()) {
      acrossGaps += run.firstOrdinal < before ? 1 : 0;
      before = run.lastOrdinal;
    }
    return reordered + acrossGaps;
  }
}

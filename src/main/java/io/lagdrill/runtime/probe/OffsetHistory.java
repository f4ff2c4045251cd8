package io.lagdrill.runtime.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** When each partition's log reached which offset, in memory that does not grow with the run. */
final class OffsetHistory {
  private static final int MOST_MARKS = 1024;

  private final List<Mark> marks = new ArrayList<>();

  @SuppressWarnings("ArrayRecordComponent") // private, and never compared
  private record Mark(double elapsed, long[] ends) {}

  OffsetHistory(int partitions) {
    marks.add(new Mark(0, new long[partitions]));
  }

  /** An end that is unknown is given as 0. */
  void mark(double elapsed, long[] ends) {
    long[] before = marks.get(marks.size() - 1).ends();
    long[] known = new long[ends.length];
    Arrays.setAll(known, partition -> Math.max(ends[partition], before[partition]));
    marks.add(new Mark(elapsed, known));
    if (marks.size() > MOST_MARKS) {
      // Drops the mark that says least for its age, so the error stays a small part of any answer.
      int least = 1;
      for (int i = 2; i < marks.size() - 1; i++) {
        least = worth(i, elapsed) < worth(least, elapsed) ? i : least;
      }
      marks.remove(least);
    }
  }

  private double worth(int i, double now) {
    return (marks.get(i + 1).elapsed() - marks.get(i - 1).elapsed())
        / (now - marks.get(i - 1).elapsed());
  }

  /** When the message at an offset arrived, which must be before the latest mark's end. */
  double arrival(int partition, long offset) {
    int low = 0;
    int high = marks.size() - 1;
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (marks.get(middle).ends()[partition] > offset) {
        high = middle;
      } else {
        low = middle;
      }
    }
    Mark before = marks.get(low);
    Mark after = marks.get(high);
    double part =
        (offset + 1.0 - before.ends()[partition])
            / (after.ends()[partition] - before.ends()[partition]);
    return before.elapsed() + part * (after.elapsed() - before.elapsed());
  }
}

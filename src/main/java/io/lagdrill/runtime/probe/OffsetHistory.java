package io.lagdrill.runtime.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Remembers when each partition reached which end offset, in bounded memory, to give lag an age.
 */
final class OffsetHistory {
  private static final int MAX_SNAPSHOTS = 1024;

  private final List<Snapshot> snapshots = new ArrayList<>();

  @SuppressWarnings("ArrayRecordComponent") // The record is private, and is never compared.
  private record Snapshot(double elapsed, long[] ends) {}

  OffsetHistory(int partitions) {
    snapshots.add(new Snapshot(0, new long[partitions]));
  }

  /** Adds the end offsets at one moment. The caller passes 0 for an offset that is unknown. */
  void add(double elapsed, long[] ends) {
    long[] before = snapshots.getLast().ends();
    long[] known = new long[ends.length];
    Arrays.setAll(known, partition -> Math.max(ends[partition], before[partition]));
    snapshots.add(new Snapshot(elapsed, known));
    if (snapshots.size() > MAX_SNAPSHOTS) {
      // Removing the snapshot that leaves the smallest gap for its age keeps relative errors small.
      int smallest = 1;
      for (int i = 2; i < snapshots.size() - 1; i++) {
        smallest = relativeGap(i, elapsed) < relativeGap(smallest, elapsed) ? i : smallest;
      }
      snapshots.remove(smallest);
    }
  }

  private double relativeGap(int i, double now) {
    return (snapshots.get(i + 1).elapsed() - snapshots.get(i - 1).elapsed())
        / (now - snapshots.get(i - 1).elapsed());
  }

  /** Interpolates when the message at an offset arrived. It must be below the latest end offset. */
  double arrivalTime(int partition, long offset) {
    int low = 0;
    int high = snapshots.size() - 1;
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (snapshots.get(middle).ends()[partition] > offset) {
        high = middle;
      } else {
        low = middle;
      }
    }
    Snapshot before = snapshots.get(low);
    Snapshot after = snapshots.get(high);
    double fraction =
        (offset + 1.0 - before.ends()[partition])
            / (after.ends()[partition] - before.ends()[partition]);
    return before.elapsed() + fraction * (after.elapsed() - before.elapsed());
  }
}

package io.lagdrill.runtime.drain;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Counts what one group's consumers do. */
final class GroupMetrics {
  final LatencyHistogram.Meter writeLatency = new LatencyHistogram.Meter();
  final LatencyHistogram.Meter poolWait = new LatencyHistogram.Meter();
  private final LatencyHistogram.Meter latency = new LatencyHistogram.Meter();
  private final AtomicLongArray counts = new AtomicLongArray(GroupTally.Counter.values().length);
  private volatile @Nullable Long lastCommitNanos;

  void add(GroupTally.Counter counter, long more) {
    counts.addAndGet(index(counter), more);
  }

  void committed(WriteBatch batch) {
    long now = System.nanoTime();
    long nowMillis = MonotonicClock.millis(now);
    long bytes = 0;
    for (WriteBatch.Slice slice : batch.slices()) {
      RecordChunk chunk = slice.chunk();
      bytes += chunk.valueBytes(slice.from(), slice.to());
      int sameDue = 0;
      for (int row = slice.from(); row < slice.to(); row++) {

        sameDue++;
        if (row + 1 == slice.to() || chunk.dueMillis(row + 1) != chunk.dueMillis(row)) {
          latency.record(MILLISECONDS.toNanos(nowMillis - chunk.dueMillis(row)), sameDue);
          sameDue = 0;
        }
      }
    }
    add(GroupTally.Counter.DRAINED, batch.rows());
    add(GroupTally.Counter.BYTES, bytes);
    lastCommitNanos = now;
  }

  double sinceCommit() {
    Long last = lastCommitNanos;
    return last == null ? Double.POSITIVE_INFINITY : (System.nanoTime() - last) / 1e9;
  }

  GroupTally tally(GroupTally.Levels levels) {
    Map<GroupTally.Counter, Long> snapshot = new EnumMap<>(GroupTally.Counter.class);
    for (GroupTally.Counter counter : GroupTally.Counter.values()) {
      snapshot.put(counter, counts.get(index(counter)));
    }
    return new GroupTally(
        snapshot, latency.total(), writeLatency.total(), poolWait.total(), levels);
  }

  @SuppressWarnings("EnumOrdinal") // the array never leaves this class
  private static int index(GroupTally.Counter counter) {
    return counter.ordinal();
  }
}

package io.lagdrill.drain;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.Latencies;
import io.lagdrill.protocol.Monotonic;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Counts what one group's consumers do. */
final class GroupMeter {
  final Latencies.Meter writeLatency = new Latencies.Meter();
  final Latencies.Meter poolWait = new Latencies.Meter();
  private final Latencies.Meter latency = new Latencies.Meter();
  private final AtomicLongArray counts = new AtomicLongArray(GroupTally.Counter.values().length);
  private volatile @Nullable Long lastCommitNanos;

  void add(GroupTally.Counter counter, long more) {
    counts.addAndGet(index(counter), more);
  }

  void committed(Batch batch) {
    long now = System.nanoTime();
    long nowMillis = Monotonic.millis(now);
    long bytes = 0;
    for (Batch.Slice slice : batch.slices()) {
      Chunk chunk = slice.chunk();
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

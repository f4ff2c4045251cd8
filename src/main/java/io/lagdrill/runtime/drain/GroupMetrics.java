package io.lagdrill.runtime.drain;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.infra.postgres.CircuitBreakerPool;
import io.lagdrill.infra.postgres.SinkMetrics;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Collects the counters and latencies of one group's consumers. It is thread-safe. */
final class GroupMetrics implements SinkMetrics {
  private final LatencyHistogram.Meter writeLatency = new LatencyHistogram.Meter();
  private final LatencyHistogram.Meter poolWait = new LatencyHistogram.Meter();
  private final LatencyHistogram.Meter latency = new LatencyHistogram.Meter();
  private final AtomicLongArray counts = new AtomicLongArray(GroupTally.Counter.values().length);
  private volatile @Nullable Long lastCommitNanos;

  @Override
  public void add(GroupTally.Counter counter, long amount) {
    counts.addAndGet(index(counter), amount);
  }

  @Override
  public void recordPoolWait(long nanos) {
    poolWait.record(nanos, 1);
  }

  @Override
  public void recordWriteLatency(long nanos) {
    writeLatency.record(nanos, 1);
  }

  /** Counts a committed batch. Adjacent rows with the same due time share one histogram update. */
  void recordCommit(WriteBatch batch) {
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

  private double secondsSinceCommit() {
    Long last = lastCommitNanos;
    return last == null ? Double.POSITIVE_INFINITY : (System.nanoTime() - last) / 1e9;
  }

  /** Returns the totals so far. {@code owners} is the number of consumers that own a partition. */
  GroupTally tally(int owners, CircuitBreakerPool.Status pool) {
    GroupTally.Gauges levels =
        new GroupTally.Gauges(
            owners,
            pool.usedShare(),
            pool.breakerOpen(),
            secondsSinceCommit(),
            pool.longestWriteSeconds(),
            pool.lastError());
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

package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.infra.postgres.Checkpoint;
import io.lagdrill.infra.postgres.SinkRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** The queued rows that one transaction writes. */
record WriteBatch(List<Slice> slices, int rows) {
  /** The rows of a chunk from {@code from} up to but not including {@code to}. */
  record Slice(RecordChunk chunk, int from, int to) implements SinkRows.Slice {}

  /** Returns the checkpoint that each partition will have once this batch is committed. */
  Map<TopicPartition, Checkpoint> checkpoints() {
    Map<TopicPartition, Checkpoint> checkpoints = new HashMap<>();
    for (Slice slice : slices) {
      PartitionLease lease = slice.chunk().lease;
      long version = requireNonNull(lease.written).version() + 1;
      checkpoints.put(lease.partition, slice.chunk().checkpointBefore(slice.to(), version));
    }
    return checkpoints;
  }

  /** Calls the action with the lease of each slice, so possibly several times with one lease. */
  void forEachLease(Consumer<PartitionLease> action) {
    slices.forEach(slice -> action.accept(slice.chunk().lease));
  }

  boolean hasInvalidLease() {
    return slices.stream().anyMatch(slice -> slice.chunk().lease.invalid);
  }
}

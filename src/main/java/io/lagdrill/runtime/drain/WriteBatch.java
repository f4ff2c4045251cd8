package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.infra.postgres.Checkpoint;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What one transaction writes. */
record WriteBatch(List<Slice> slices, int rows) {

  /** The rows of a chunk from {@code from} up to but not including {@code to}. */
  record Slice(RecordChunk chunk, int from, int to) {}

  /** Each claim's checkpoint after this batch. */
  SortedMap<PartitionLease, Checkpoint> moves() {
    SortedMap<PartitionLease, Checkpoint> moves = new TreeMap<>(PartitionLease.LOCK_ORDER);
    for (Slice slice : slices) {
      PartitionLease lease = slice.chunk().lease;
      moves.put(
          lease, slice.chunk().before(slice.to(), requireNonNull(lease.written).version() + 1));
    }
    return moves;
  }

  List<Delivery> deliveries() {
    return slices.stream()
        .flatMap(
            slice ->
                IntStream.range(slice.from(), slice.to())
                    .mapToObj(row -> new Delivery(slice.chunk(), row)))
        .toList();
  }

  boolean hasVoidClaim() {
    return slices.stream().anyMatch(slice -> slice.chunk().lease.isVoid);
  }
}

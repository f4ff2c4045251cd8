package io.lagdrill.drain;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What one transaction writes. */
record Batch(List<Slice> slices, int rows) {

  /** The rows of a chunk from {@code from} up to but not including {@code to}. */
  record Slice(Chunk chunk, int from, int to) {}

  /** Each claim's checkpoint after this batch. */
  SortedMap<Claim, Checkpoint> moves() {
    SortedMap<Claim, Checkpoint> moves = new TreeMap<>(Claim.LOCK_ORDER);
    for (Slice slice : slices) {
      Claim claim = slice.chunk().claim;
      moves.put(
          claim, slice.chunk().before(slice.to(), requireNonNull(claim.written).version() + 1));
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
    return slices.stream().anyMatch(slice -> slice.chunk().claim.isVoid);
  }
}

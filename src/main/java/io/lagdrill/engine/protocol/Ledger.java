package io.lagdrill.engine.protocol;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What the brokers acknowledged.
 *
 * @param closed origins that are known to have sent nothing more. Of any other, whatever lies past
 *     a stream's recorded end is unconfirmed.
 */
public record Ledger(List<Entry> streams, Set<Integer> closed) {
  public static final Ledger EMPTY = new Ledger(List.of(), Set.of());

  /**
   * One stream.
   *
   * @param sent one past the last sequence given out; those not acknowledged are unconfirmed
   * @param bytes of the acknowledged values
   */
  public record Entry(StreamId stream, long sent, SequenceRanges acknowledged, long bytes) {}

  /** This ledger brought up to date by a later one, which may know other origins. */
  public Ledger mergedWith(Ledger later) {
    Map<StreamId, Entry> merged = new LinkedHashMap<>();
    Stream.concat(streams.stream(), later.streams.stream())
        .forEach(entry -> merged.put(entry.stream(), entry));
    Set<Integer> over = new TreeSet<>(closed);
    over.addAll(later.closed);
    return new Ledger(List.copyOf(merged.values()), over);
  }
}

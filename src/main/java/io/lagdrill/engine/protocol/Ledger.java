package io.lagdrill.engine.protocol;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The record of which messages were sent and which the brokers acknowledged. The audit checks the
 * sinks against it.
 *
 * @param closed the origins that are known to have sent nothing more. For any other origin,
 *     messages past the recorded end of a stream are unconfirmed.
 */
public record Ledger(List<Entry> streams, Set<Integer> closed) {
  public static final Ledger EMPTY = new Ledger(List.of(), Set.of());

  /**
   * The ledger of one stream.
   *
   * @param sent the next sequence number. Lower ones that were not acknowledged are unconfirmed.
   * @param bytes the total size of the acknowledged values
   */
  public record Entry(StreamId stream, long sent, SequenceRanges acknowledged, long bytes) {}

  /** Returns the streams of both ledgers. Where both have a stream, the later entry is kept. */
  public Ledger mergedWith(Ledger later) {
    Map<StreamId, Entry> merged = new LinkedHashMap<>();
    Stream.concat(streams.stream(), later.streams.stream())
        .forEach(entry -> merged.put(entry.stream(), entry));
    Set<Integer> allClosed = new TreeSet<>(closed);
    allClosed.addAll(later.closed);
    return new Ledger(List.copyOf(merged.values()), allClosed);
  }
}

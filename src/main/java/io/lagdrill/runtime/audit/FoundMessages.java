package io.lagdrill.runtime.audit;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import io.lagdrill.infra.postgres.ScannedMessageHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Collects, by stream, the messages that a scan finds in a table or in the unread part of a topic.
 */
final class FoundMessages implements ScannedMessageHandler {
  private final Ledger ledger;
  private final Map<StreamId, Long> sent = new HashMap<>();
  private final Map<StreamId, FoundSequences> streams = new HashMap<>();
  private long corrupt;

  // These cache the lookups for the last message's stream, which the next nearly always shares.
  private StreamId cachedStream = new StreamId(0, -1, -1);
  private FoundSequences cachedRuns = new FoundSequences();
  private long cachedSent;
  private boolean cachedClosed;

  FoundMessages(Ledger ledger) {
    this.ledger = ledger;
    ledger.streams().forEach(entry -> sent.put(entry.stream(), entry.sent()));
  }

  /**
   * Adds a message. One that fails its checksum still counts as found if the ledger has its
   * identity, so that an altered value is reported as corrupt and not also as lost.
   */
  @Override
  public void add(
      int origin, int topic, int partition, long sequence, long ordinal, boolean intact) {
    if (origin != cachedStream.origin()
        || topic != cachedStream.topic()
        || partition != cachedStream.partition()) {
      cachedStream = new StreamId(origin, topic, partition);
      cachedRuns = streams.computeIfAbsent(cachedStream, unseen -> new FoundSequences());
      cachedSent = sent.getOrDefault(cachedStream, 0L);
      cachedClosed = ledger.closed().contains(origin);
    }
    boolean recorded = sequence >= 0 && sequence < cachedSent;
    boolean possible = recorded || (sequence >= 0 && !cachedClosed);
    if (!intact || !possible) {
      corrupt++;
    }
    if (recorded || (intact && possible)) {
      cachedRuns.add(sequence, ordinal);
    }
  }

  void addAll(FoundMessages other) {
    other.streams.forEach((stream, runs) ->
        streams.computeIfAbsent(stream, unseen -> new FoundSequences()).addAll(runs));
    corrupt += other.corrupt;
  }

  Set<StreamId> streams() {
    return streams.keySet();
  }

  SequenceRanges sequences(StreamId stream) {
    return streams.getOrDefault(stream, new FoundSequences()).sequences();
  }

  long size() {
    return streams.values().stream().mapToLong(runs -> runs.sequences().size()).sum();
  }

  long duplicated() {
    return streams.values().stream().mapToLong(FoundSequences::duplicated).sum();
  }

  long reordered() {
    return streams.values().stream().mapToLong(FoundSequences::reordered).sum();
  }

  long corrupt() {
    return corrupt;
  }
}

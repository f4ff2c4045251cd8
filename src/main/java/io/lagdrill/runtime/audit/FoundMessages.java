package io.lagdrill.runtime.audit;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Messages seen in one place, a table or the rest of a log, by stream. */
final class FoundMessages {
  private final Ledger ledger;
  private final Map<StreamId, Long> sent = new HashMap<>();
  private final Map<StreamId, SequenceRuns> streams = new HashMap<>();
  private long corrupt;

  // The stream of the last message, which is nearly always that of the next.
  private StreamId last = new StreamId(0, -1, -1);
  private SequenceRuns lastRuns = new SequenceRuns();
  private long lastSent;
  private boolean lastClosed;

  FoundMessages(Ledger ledger) {
    this.ledger = ledger;
    ledger.streams().forEach(entry -> sent.put(entry.stream(), entry.sent()));
  }

  /**
   * Notes a message. One that fails its checksum still stands for its identity if that was sent, so
   * that an altered value is corrupt and not lost as well.
   */
  void add(int origin, int topic, int partition, long sequence, long ordinal, boolean intact) {
    if (origin != last.origin() || topic != last.topic() || partition != last.partition()) {
      last = new StreamId(origin, topic, partition);
      lastRuns = streams.computeIfAbsent(last, unseen -> new SequenceRuns());
      lastSent = sent.getOrDefault(last, 0L);
      lastClosed = ledger.closed().contains(origin);
    }
    boolean recorded = sequence >= 0 && sequence < lastSent;
    boolean possible = recorded || (sequence >= 0 && !lastClosed);
    if (!intact || !possible) {
      corrupt++;
    }
    if (recorded || (intact && possible)) {
      lastRuns.add(sequence, ordinal);
    }
  }

  FoundMessages plus(FoundMessages other) {
    other.streams.forEach(
        (stream, runs) ->
            streams.computeIfAbsent(stream, unseen -> new SequenceRuns()).addAll(runs));
    corrupt += other.corrupt;
    return this;
  }

  Set<StreamId> streams() {
    return streams.keySet();
  }

  SequenceRanges sequences(StreamId stream) {
    return streams.getOrDefault(stream, new SequenceRuns()).sequences();
  }

  long size() {
    return streams.values().stream().mapToLong(runs -> runs.sequences().size()).sum();
  }

  long duplicated() {
    return streams.values().stream().mapToLong(SequenceRuns::duplicated).sum();
  }

  long reordered() {
    return streams.values().stream().mapToLong(SequenceRuns::reordered).sum();
  }

  long corrupt() {
    return corrupt;
  }
}

package io.lagdrill.runtime.audit;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares the ledger with the messages that were found, over the topics of one group.
 *
 * @param unconfirmed the messages that were sent but never acknowledged
 * @param pending the messages that are in Kafka and not yet in the table
 * @param missing the acknowledged messages that are neither stored nor pending
 */
record Reconciliation(long acknowledged, long unconfirmed, long pending, long missing) {

  static Reconciliation of(
      Ledger ledger, Set<Integer> topics, FoundMessages stored, FoundMessages inKafka) {
    Map<StreamId, Ledger.Entry> entries = new HashMap<>();
    ledger.streams().stream()
        .filter(entry -> topics.contains(entry.stream().topic()))
        .forEach(entry -> entries.put(entry.stream(), entry));
    Stream.concat(stored.streams().stream(), inKafka.streams().stream())
        .forEach(stream ->
            entries.putIfAbsent(stream, new Ledger.Entry(stream, 0, new SequenceRanges(), 0)));
    long acknowledged = 0;
    long unconfirmed = 0;
    long pending = 0;
    long missing = 0;
    for (Ledger.Entry entry : entries.values()) {
      SequenceRanges inTable = stored.sequences(entry.stream());
      SequenceRanges found = inTable.union(inKafka.sequences(entry.stream()));
      acknowledged += entry.acknowledged().size();
      // A killed producer sent more than its ledger knows, and only what landed can be counted.
      unconfirmed += Math.max(entry.sent(), found.end()) - entry.acknowledged().size();
      pending += found.size() - inTable.size();
      missing += entry.acknowledged().missingFrom(found);
    }
    return new Reconciliation(acknowledged, unconfirmed, pending, missing);
  }
}

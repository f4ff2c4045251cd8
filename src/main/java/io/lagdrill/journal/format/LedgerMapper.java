package io.lagdrill.journal.format;

import static io.lagdrill.journal.format.Conversions.throughJson;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import java.util.List;
import java.util.TreeSet;

/** Converts a ledger to and from its stored form. */
public final class LedgerMapper {
  private LedgerMapper() {}

  public static StoredLedger toStored(Ledger ledger) {
    return new StoredLedger(
        ledger.streams().stream().map(LedgerMapper::toStored).toList(),
        ledger.closed().stream().sorted().toList());
  }

  private static StoredLedger.Entry toStored(Ledger.Entry entry) {
    StreamId stream = entry.stream();
    return new StoredLedger.Entry(
        new StoredLedger.StreamKey(stream.origin(), stream.topic(), stream.partition()),
        entry.sent(),
        List.of(throughJson(entry.acknowledged(), Long[].class)),
        entry.bytes());
  }

  public static Ledger fromStored(StoredLedger ledger) {
    return new Ledger(
        ledger.streams().stream().map(LedgerMapper::fromStored).toList(),
        new TreeSet<>(ledger.closed()));
  }

  private static Ledger.Entry fromStored(StoredLedger.Entry entry) {
    StoredLedger.StreamKey stream = entry.stream();
    if (entry.acknowledged().size() % 2 != 0) {
      throw new IllegalArgumentException("a range of acknowledged messages has no end");
    }
    return new Ledger.Entry(
        new StreamId(stream.origin(), stream.topic(), stream.partition()),
        entry.sent(),
        SequenceRanges.of(entry.acknowledged().stream().mapToLong(Long::longValue).toArray()),
        entry.bytes());
  }
}

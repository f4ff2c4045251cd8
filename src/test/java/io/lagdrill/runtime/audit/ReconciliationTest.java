package io.lagdrill.runtime.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReconciliationTest {
  private static final StreamId STREAM = new StreamId(5, 0, 0);

  @Test
  void agreesWithTheFateThatEachMessageWasDealt() {
    for (long seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<Ledger.Entry> entries = new ArrayList<>();
      // The second topic is not the group's, and nothing of it may count.
      entries.add(new Ledger.Entry(new StreamId(1, 1, 0), 9, SequenceRanges.of(0, 9), 0));
      for (int partition = 0; partition < 3; partition++) {
        SequenceRanges acknowledged = new SequenceRanges();
        random.longs(60, 0, 30).forEach(sequence -> acknowledged.add(sequence, sequence + 1));
        entries.add(new Ledger.Entry(new StreamId(1, 0, partition), 30, acknowledged, 0));
      }
      Ledger ledger = new Ledger(entries, Set.of(1));
      FoundMessages stored = new FoundMessages(ledger);
      FoundMessages inKafka = new FoundMessages(ledger);
      long acknowledged = 0;
      long pending = 0;
      long missing = 0;
      for (Ledger.Entry entry : entries.subList(1, 4)) {
        for (long sequence = 0; sequence < 30; sequence++) {
          boolean confirmed =
              SequenceRanges.of(sequence, sequence + 1).missingFrom(entry.acknowledged()) == 0;
          boolean inTable = random.nextBoolean();
          boolean inLog = random.nextBoolean();
          if (inTable) {
            stored.add(1, 0, entry.stream().partition(), sequence, sequence, true);
          }
          if (inLog) {
            inKafka.add(1, 0, entry.stream().partition(), sequence, sequence, true);
          }
          acknowledged += confirmed ? 1 : 0;
          pending += inLog && !inTable ? 1 : 0;
          missing += confirmed && !inLog && !inTable ? 1 : 0;
        }
      }

      assertThat(Reconciliation.of(ledger, Set.of(0), stored, inKafka))
          .as("seed %d", seed)
          .isEqualTo(new Reconciliation(acknowledged, 90 - acknowledged, pending, missing));
      assertThat(stored.corrupt()).isZero();
    }
  }

  @Test
  void whatLiesPastTheLedgerIsUnconfirmedAfterAKillAndCorruptOtherwise() {
    List<Ledger.Entry> ten = List.of(new Ledger.Entry(STREAM, 10, SequenceRanges.of(0, 10), 0));
    Ledger killed = new Ledger(ten, Set.of());
    FoundMessages stored = twelveRows(killed);

    assertThat(Reconciliation.of(killed, Set.of(0), stored, new FoundMessages(killed)))
        .isEqualTo(new Reconciliation(10, 2, 0, 0));
    assertThat(stored.corrupt()).isZero();
    assertThat(twelveRows(new Ledger(ten, Set.of(STREAM.origin()))).corrupt()).isEqualTo(2);
  }

  private static FoundMessages twelveRows(Ledger ledger) {
    FoundMessages found = new FoundMessages(ledger);
    LongStream.range(0, 12).forEach(row -> found.add(STREAM.origin(), 0, 0, row, row, true));
    return found;
  }
}

package io.lagdrill.engine.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LedgerTest {
  @Test
  void keepsTheLatestEntryOfEachStreamThroughRepeatsAndSerialization() throws IOException {
    for (long seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      Map<StreamId, String> latest = new HashMap<>();
      Set<Integer> closed = new HashSet<>();
      Ledger ledger = Ledger.EMPTY;
      for (int update = 0; update < 20; update++) {
        StreamId stream = new StreamId(random.nextInt(3), random.nextInt(2), random.nextInt(2));
        long sent = (1L << 40) + random.nextInt(1000);
        Ledger.Entry entry =
            new Ledger.Entry(
                stream, sent, SequenceRanges.of(0, random.nextInt(9), 10, sent), 7 * sent);
        Set<Integer> newlyClosed = random.nextInt(10) == 0 ? Set.of(stream.origin()) : Set.of();
        latest.put(stream, Json.write(entry));
        closed.addAll(newlyClosed);
        for (int repeat = random.nextInt(2); repeat >= 0; repeat--) {
          ledger = ledger.mergedWith(new Ledger(List.of(entry), newlyClosed));
        }
        ledger = Json.read(Json.write(ledger), Ledger.class);
      }
      assertThat(ledger.streams().stream().map(Json::write))
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(latest.values());
      assertThat(ledger.closed()).isEqualTo(closed);
    }
  }
}

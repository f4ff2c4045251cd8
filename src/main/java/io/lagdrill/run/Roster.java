package io.lagdrill.run;

import io.lagdrill.fleet.Crew;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.LoadOrder;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Tally;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The crew, together with what the run's earlier processes did.
 *
 * @param earlier tallies that will not change again
 */
record Roster(Crew workers, Map<String, Tally> earlier, Ledger earlierLedger) {

  /** What the processes on a run's record have done. */
  static Map<String, Tally> earlier(RunRecord record) {
    Map<String, Tally> earlier = new LinkedHashMap<>();
    if (record.progress() != null) {
      record.progress().tallies().forEach((name, tally) -> earlier.put(name, tally.retired()));
    }
    return earlier;
  }

  Map<String, Tally> tallies() {
    Map<String, Tally> all = new LinkedHashMap<>(earlier);
    all.putAll(workers.tallies());
    return all;
  }

  Tally total() {
    return Tally.sum(tallies().values());
  }

  Ledger ledger() {
    return earlierLedger.updatedBy(workers.ledger());
  }

  /** The engine's quota counts the whole run's sends, and a crew's only its own. */
  void order(Order order) {
    LoadOrder load = order.load();
    long sentEarlier = earlier.values().stream().mapToLong(tally -> tally.load().sent()).sum();
    long quota = load.quota() == LoadOrder.NO_QUOTA ? load.quota() : load.quota() - sentEarlier;
    workers.order(order.with(load.part(1, quota)));
  }
}

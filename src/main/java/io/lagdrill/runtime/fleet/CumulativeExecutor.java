package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.StoredRun;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The crew, together with what the run's earlier processes did.
 *
 * @param earlier tallies that will not change again
 */
public record CumulativeExecutor(
    OrderExecutor workers, Map<String, Tally> earlier, Ledger earlierLedger) {

  /** What the processes on a run's record have done. */
  public static Map<String, Tally> earlier(StoredRun record) {
    Map<String, Tally> earlier = new LinkedHashMap<>();
    if (record.progress() != null) {
      record.progress().tallies().forEach((name, tally) -> earlier.put(name, tally.retired()));
    }
    return earlier;
  }

  public Map<String, Tally> tallies() {
    Map<String, Tally> all = new LinkedHashMap<>(earlier);
    all.putAll(workers.tallies());
    return all;
  }

  public Tally total() {
    return Tally.sum(tallies().values());
  }

  public Ledger ledger() {
    return earlierLedger.mergedWith(workers.ledger());
  }

  /** The engine's quota counts the whole run's sends, and a crew's only its own. */
  public void order(Order order) {
    LoadOrder load = order.load();
    long sentEarlier = earlier.values().stream().mapToLong(tally -> tally.load().sent()).sum();
    long quota = load.quota() == LoadOrder.NO_QUOTA ? load.quota() : load.quota() - sentEarlier;
    workers.order(order.with(load.part(1, quota)));
  }
}

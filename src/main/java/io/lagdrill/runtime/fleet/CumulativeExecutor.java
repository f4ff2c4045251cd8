package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.StoredRun;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Adds what a run's earlier processes did to the current executor, so that tallies, the ledger and
 * the quota cover the whole run.
 *
 * @param earlier the final tallies of those processes
 */
public record CumulativeExecutor(
    OrderExecutor current, Map<String, Tally> earlier, Ledger earlierLedger)
    implements OrderExecutor {

  /** Returns the tallies of the processes that a stored run records, in a new map. */
  public static Map<String, Tally> earlierTallies(StoredRun stored) {
    Map<String, Tally> earlier = new LinkedHashMap<>();
    if (stored.progress() != null) {
      stored
          .progress()
          .tallies()
          .forEach((name, tally) -> earlier.put(name, tally.withoutGauges()));
    }
    return earlier;
  }

  @Override
  public Map<String, Tally> tallies() {
    Map<String, Tally> all = new LinkedHashMap<>(earlier);
    all.putAll(current.tallies());
    return all;
  }

  public Tally total() {
    return Tally.sum(tallies().values());
  }

  @Override
  public Ledger ledger() {
    return earlierLedger.mergedWith(current.ledger());
  }

  /** The engine's quota counts the sends of the whole run, but an executor counts only its own. */
  @Override
  public void order(Order order) {
    LoadOrder load = order.load();
    long sentEarlier = earlier.values().stream().mapToLong(tally -> tally.load().sent()).sum();
    long quota = load.quota() == LoadOrder.NO_QUOTA ? load.quota() : load.quota() - sentEarlier;
    current.order(order.with(load.part(1, quota)));
  }

  @Override
  public void stop(Duration grace) throws InterruptedException {
    current.stop(grace);
  }
}

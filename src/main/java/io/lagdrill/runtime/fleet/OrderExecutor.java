package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import java.time.Duration;
import java.util.Map;

/** Carries out orders. This is the seam at which load and drain move to other machines. */
public interface OrderExecutor {
  /** Replaces the order in force. Never blocks for long. */
  void order(Order order);

  /** The latest tally of each start of each process, under a name that is unique in the run. */
  Map<String, Tally> tallies();

  /** What its producers have had acknowledged. */
  Ledger ledger();

  /**
   * Ends all load and drain, after which tallies and the ledger are final.
   *
   * @param grace how long sends in flight may take to settle
   */
  void stop(Duration grace) throws InterruptedException;
}

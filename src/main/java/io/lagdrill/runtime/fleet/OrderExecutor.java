package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import java.time.Duration;
import java.util.Map;

/** Carries out the engine's orders, in this process or on remote workers. */
public interface OrderExecutor {
  /** Replaces the order in force. It never blocks for long. */
  void order(Order order);

  /**
   * Returns the latest tally of each start of each process, by a name that is unique in the run.
   */
  Map<String, Tally> tallies();

  /** Returns the ledger of the messages that its producers have sent. */
  Ledger ledger();

  /**
   * Ends all load and drain, after which the tallies and the ledger are final.
   *
   * @param grace how long sends in flight may take to complete
   */
  void stop(Duration grace) throws InterruptedException;
}

package io.lagdrill.runtime.fault;

import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.FaultRecord;
import java.time.Duration;
import java.util.Optional;

/**
 * Carries out one occurrence of a fault, and undoes it.
 *
 * <p>To add a fault, write a class in this package whose constructor takes a {@link FaultContext},
 * and name it in a new {@link FaultKind}.
 */
interface FaultAction {
  /** Returns what the fault does, as a clause for the timeline. */
  String describe();

  /** Returns how long the fault lasts, given the {@code for} of the drill file. */
  default Duration length(Duration configured) {
    return configured;
  }

  /** Injects the fault. It runs on the fault's own thread, so it may block. */
  default void begin() throws Exception {}

  /** Returns the process that {@link #begin} started, if it started one. */
  default Optional<FaultRecord.ProcessId> process() {
    return Optional.empty();
  }

  /** Keeps the fault in force. It is called about once a second. */
  default void sustain() throws Exception {}

  /** Undoes the fault. It must also work in a later process, and if {@link #begin} never ran. */
  default void undo() throws Exception {}

  /**
   * Returns the order as this fault changes it. It is called for the rest of the run, even after
   * the undo, so that the counts in the order stay cumulative.
   */
  default Order applyTo(Order order, boolean inForce) {
    return order;
  }
}

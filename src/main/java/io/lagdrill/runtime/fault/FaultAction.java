package io.lagdrill.runtime.fault;

import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.FaultRecord;
import java.util.Optional;

/** One occurrence of a fault. */
interface FaultAction {
  /** What it does, for the timeline. */
  String describe();

  /** Breaks it. Runs on a thread of its own, and may take its time. */
  default void begin() throws Exception {}

  /** The process that {@link #begin} started, if it started one. */
  default Optional<FaultRecord.Started> process() {
    return Optional.empty();
  }

  /** Called about once a second while it lasts. */
  default void sustain() throws Exception {}

  /** Takes it back. Must also work in a later process, and if {@link #begin} never ran. */
  default void undo() throws Exception {}

  /**
   * Its effect on the order. It is asked for the rest of the run, so that counts stay cumulative.
   */
  default Order applyTo(Order order, boolean inForce) {
    return order;
  }
}

package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Tally;
import org.jspecify.annotations.Nullable;

/**
 * What a worker tells the coordinator: how it stands, a piece of its ledger, or why it takes no
 * part.
 *
 * @param worker one start of one worker
 */
record WorkerReport(
    String worker,
    String term,
    @Nullable Status status,
    @Nullable Ledger ledger,
    @Nullable String refusal) {
  /**
   * How a worker stands.
   *
   * @param serial of the bulletin that this answers
   * @param nanos its own clock, which only it can compare with the present
   * @param last whether it has stopped, so that the tally is final
   */
  record Status(long serial, long nanos, Holding holding, Tally tally, boolean last) {}

  /** The partitions of the shares topic that a generation of the workers' group gave it. */
  record Holding(int generation, int partitions) {
    static final Holding NONE = new Holding(-1, 0);
  }
}

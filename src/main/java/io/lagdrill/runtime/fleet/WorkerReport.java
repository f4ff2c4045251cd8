package io.lagdrill.runtime.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Tally;
import org.jspecify.annotations.Nullable;

/**
 * A worker's message to the coordinator. It carries one of three things: the worker's status, a
 * part of its ledger, or its reason for refusing the run.
 *
 * <p>A resume reads the reports that were left on the control topic, so their JSON names must stay
 * the same.
 *
 * @param worker the name of one start of one worker
 * @param term the term of the coordinator that it works for
 */
record WorkerReport(
    String worker,
    String term,
    @Nullable Status status,
    @Nullable Ledger ledger,
    @Nullable String refusal) {
  /**
   * The current state of a worker.
   *
   * @param serial the serial of the coordinator message that this answers
   * @param nanos the worker's {@code System.nanoTime()}, which means nothing on another machine
   * @param last whether the worker has stopped, so that the tally is final
   * @param publicKey the key under which it takes the mask's secret, if the drill has a mirror
   */
  record Status(
      long serial,
      long nanos,
      @JsonProperty("holding") Assignment assignment,
      Tally tally,
      boolean last,
      @Nullable String publicKey) {}

  /** How many partitions of the shares topic a worker owns in one generation of its group. */
  record Assignment(int generation, int partitions) {
    static final Assignment NONE = new Assignment(-1, 0);
  }
}

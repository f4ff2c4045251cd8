package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.Order;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator tells all workers, several times a second. Each one replaces the last, and
 * asks for a {@link WorkerReport}.
 *
 * @param term one start of a coordinator
 * @param serial counts a term's bulletins
 * @param millis the coordinator's time of day
 * @param parts by worker
 * @param stop set once load and drain are to end
 */
record CoordinatorMessage(
    DrillFingerprint fingerprint,
    String term,
    long serial,
    long millis,
    Map<String, Part> parts,
    @Nullable Stop stop) {
  /**
   * What is meant for one worker.
   *
   * @param order null until the drill begins
   * @param heardNanos the worker's own clock in the last report that arrived. The order expires
   *     counting from then, so one that was held up on its way is not obeyed for longer.
   */
  record Part(@Nullable Order order, long heardNanos) {}

  /** {@code last} is whether the workers may go home, since no coordinator is to follow. */
  record Stop(long graceMillis, boolean last) {}
}

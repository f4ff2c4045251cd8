package io.lagdrill.runtime.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lagdrill.engine.protocol.Order;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The message that the coordinator broadcasts to all workers several times a second. Each one
 * replaces the previous one and asks for a {@link WorkerReport}.
 *
 * @param term the id of this start of the coordinator; a resume begins a new term
 * @param serial the number of this message within the term
 * @param millis the coordinator's wall-clock time
 * @param parts the part for each worker, by worker name
 * @param stop the request to end load and drain, or null until then
 */
record CoordinatorMessage(
    DrillFingerprint fingerprint,
    String term,
    long serial,
    long millis,
    Map<String, Part> parts,
    @Nullable Stop stop) {
  /**
   * The part of the message that is addressed to one worker.
   *
   * @param order the worker's order, or null until the drill begins
   * @param lastReportNanos the worker's own timestamp on the last report that the coordinator
   *     received. The order's expiry counts from then, so a delay in transit cannot extend it.
   * @param place its place among the processes that produce. A released coordinator gives none.
   */
  record Part(
      @Nullable Order order,
      @JsonProperty("heard_nanos") long lastReportNanos,
      @Nullable Place place) {}

  /**
   * A worker's {@link io.lagdrill.runtime.load.LoadShare}, as it travels. Only a drill with a
   * mirror has a secret.
   */
  record Place(int lane, double from, double to, @Nullable SealedSecret maskSecret) {}

  /**
   * A request to stop.
   *
   * @param last whether the workers may exit, because no resume is expected
   */
  record Stop(long graceMillis, boolean last) {}
}

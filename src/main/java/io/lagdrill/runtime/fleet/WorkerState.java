package io.lagdrill.runtime.fleet;

import io.lagdrill.drill.Secret;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator knows about one start of one worker. Its times are on the coordinator's
 * clock.
 */
final class WorkerState {
  private static final long MIN_DELTA_NANOS = 900_000_000;

  final String name;
  WorkerReport.Status status;
  long arrivedNanos;
  TallyDelta delta = TallyDelta.NONE;
  double share;

  /** This is set once the worker has stopped, or has lost its share by not reporting. */
  boolean gone;

  /** This is the load order that the worker was last sent. */
  LoadOrder lastOrder = new LoadOrder(0, 0, Map.of());

  private WorkerReport.Status deltaStart;
  private long shortfall;

  /** No other start of a process has this number in the run. */
  final int lane;

  private @Nullable SealedSecret sealedSecret;

  WorkerState(String name, int lane, WorkerReport.Status first, long now) {
    this.lane = lane;
    this.name = name;
    status = first;
    deltaStart = first;
    arrivedNanos = now;
  }

  void onStatus(WorkerReport.Status next, long now) {
    status = next;
    arrivedNanos = now;
    gone = next.last();
    long nanos = next.nanos() - deltaStart.nanos();
    if (nanos > MIN_DELTA_NANOS) {
      delta = new TallyDelta(deltaStart.tally(), next.tally(), nanos / 1e9);
      deltaStart = next;
    }
  }

  /**
   * Marks the worker as lost. Messages scheduled for it since its last report count as shortfall.
   */
  void markLost(long now) {
    gone = true;
    if (Double.isFinite(lastOrder.perSecond())) {
      long due = (long) (lastOrder.perSecond() * (now - arrivedNanos) / 1e9);
      shortfall += Math.max(0, Math.min(due, lastOrder.quota() - status.tally().load().sent()));
    }
  }

  /**
   * Returns the latest tally, with the shortfall from a loss added, and with each group's time
   * since its last commit increased by the age of the report.
   */
  Tally tally(long now) {
    Tally tally = gone ? status.tally().withoutGauges() : status.tally();
    String failure = status.tally().failure();
    double age = (now - arrivedNanos) / 1e9;
    Map<String, GroupTally> groups = new LinkedHashMap<>();
    tally
        .groups()
        .forEach((group, counts) -> {
          GroupTally.Gauges levels = counts.gauges();
          groups.put(
              group,
              new GroupTally(
                  counts.counts(),
                  counts.latency(),
                  counts.writeLatency(),
                  counts.poolWait(),
                  new GroupTally.Gauges(
                      levels.owners(),
                      levels.poolUsed(),
                      levels.breakerOpen(),
                      status.tally().group(group).gauges().sinceCommit() + age,
                      levels.longestWrite(),
                      levels.lastError())));
        });

    return new Tally(
        tally
            .load()
            .plus(new LoadTally(0, 0, Map.of(), shortfall, LatencyHistogram.NONE, 0, 0, null)),
        groups,
        tally.cpu(),
        tally.gc(),
        tally.cpuSeconds(),
        failure == null ? null : "worker " + name + ": " + failure);
  }

  /**
   * Returns the mask's secret as only this worker can read it, or null if it has asked for none.
   */
  @Nullable SealedSecret seal(Secret secret) {
    String publicKey = status.publicKey();
    if (sealedSecret == null && publicKey != null) {
      sealedSecret = SealedSecret.of(secret, publicKey);
    }
    return sealedSecret;
  }
}

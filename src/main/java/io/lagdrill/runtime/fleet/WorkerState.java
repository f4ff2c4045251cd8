package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the coordinator knows of one start of one worker. Times are the coordinator's. */
final class WorkerState {
  private static final long STRIDE_NANOS = 900_000_000;

  final String name;
  WorkerReport.Status status;
  long arrivedNanos;
  TallyDelta delta = TallyDelta.NONE;
  double share;

  /** Whether it has stopped, or has lost its share for its silence. */
  boolean gone;

  /** The order that it was last sent. */
  LoadOrder ordered = new LoadOrder(0, 0, Map.of());

  private WorkerReport.Status mark;
  private long missed;

  WorkerState(String name, WorkerReport.Status first, long now) {
    this.name = name;
    status = first;
    mark = first;
    arrivedNanos = now;
  }

  void take(WorkerReport.Status next, long now) {
    status = next;
    arrivedNanos = now;
    gone = next.last();
    long nanos = next.nanos() - mark.nanos();
    if (nanos > STRIDE_NANOS) {
      delta = new TallyDelta(mark.tally(), next.tally(), nanos / 1e9);
      mark = next;
    }
  }

  /** What fell due to it since it was last heard of, nobody has sent. */
  void lose(long now) {
    gone = true;
    if (Double.isFinite(ordered.perSecond())) {
      long due = (long) (ordered.perSecond() * (now - arrivedNanos) / 1e9);
      missed += Math.max(0, Math.min(due, ordered.quota() - status.tally().load().sent()));
    }
  }

  /** Its tally as it reads now. */
  Tally tally(long now) {
    Tally tally = gone ? status.tally().retired() : status.tally();
    String failure = status.tally().failure();
    double age = (now - arrivedNanos) / 1e9;
    Map<String, GroupTally> groups = new LinkedHashMap<>();
    tally
        .groups()
        .forEach(
            (group, counts) -> {
              GroupTally.Levels levels = counts.levels();
              groups.put(
                  group,
                  new GroupTally(
                      counts.counts(),
                      counts.latency(),
                      counts.writeLatency(),
                      counts.poolWait(),
                      new GroupTally.Levels(
                          levels.owners(),
                          levels.poolUsed(),
                          levels.breakerOpen(),
                          status.tally().group(group).levels().sinceCommit() + age,
                          levels.longestWrite(),
                          levels.trouble())));
            });

    return new Tally(
        tally.load().plus(new LoadTally(0, 0, Map.of(), missed, LatencyHistogram.NONE, 0, null)),
        groups,
        tally.cpu(),
        tally.gc(),
        tally.cpuSeconds(),
        failure == null ? null : "worker " + name + ": " + failure);
  }
}

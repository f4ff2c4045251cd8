package io.lagdrill.runtime.fleet;

import io.lagdrill.engine.protocol.LoadOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * Divides a message quota among the workers, so that a backlog stops exactly at its target. A grant
 * is the count of its own sends at which a worker stops.
 *
 * <p>The remaining quota is divided again for each coordinator message, so a slow worker delays no
 * other. A grant is lowered at once, but the difference goes to another worker only after the first
 * has acknowledged the lower grant. The highest grants that the workers may be acting on therefore
 * never add up to more than the quota.
 */
final class QuotaAllocator {
  /** A worker keeps this many seconds of sends from its grant, as it may have made them already. */
  private static final double IN_FLIGHT_SECONDS = 1.5;

  /** The grants that each worker may still be acting on, by the serial of their message. */
  private final Map<String, NavigableMap<Long, Long>> outstandingGrants = new HashMap<>();

  /** Returns each worker's grant for the coordinator message with the given serial. */
  long[] allocate(
      long serial, long quota, List<OrderSplitter.WorkerSnapshot> workers, long sentByOthers) {
    int count = workers.size();
    long[] sent = new long[count];
    long[] maxSent = new long[count];
    double[] inFlight = new double[count];
    for (int i = 0; i < count; i++) {
      OrderSplitter.WorkerSnapshot worker = workers.get(i);
      NavigableMap<Long, Long> outstanding = outstandingGrantsOf(worker);
      outstanding.headMap(worker.ackedSerial()).clear();
      sent[i] = worker.tally().load().sent();
      maxSent[i] = Math.min(quota, outstanding.values().stream().reduce(sent[i], Math::max));
      long latest =
          outstanding.isEmpty() || worker.share() == 0 ? 0 : outstanding.lastEntry().getValue();
      double recentSends =
          IN_FLIGHT_SECONDS * worker.delta().perSecond(tally -> tally.load().sent());
      inFlight[i] = Math.max(0, Math.min(latest - sent[i], (long) Math.ceil(recentSends)));
    }
    long[] grants = new long[count];
    Arrays.fill(grants, quota);
    if (quota != LoadOrder.NO_QUOTA) {
      long left = Math.max(0, quota - sentByOthers - LongStream.of(sent).sum());
      long kept = Math.min(left, (long) DoubleStream.of(inFlight).sum());
      long[] keptParts = OrderSplitter.apportion(kept, inFlight);
      long[] sharedParts =
          OrderSplitter.apportion(left - kept, rotated(OrderSplitter.shares(workers), serial));
      double[] raises = new double[count];
      for (int i = 0; i < count; i++) {
        long wanted = sent[i] + keptParts[i] + sharedParts[(int) ((i + serial / 8) % count)];
        grants[i] = Math.min(wanted, Math.max(sent[i], maxSent[i]));
        raises[i] = (double) (wanted - grants[i]);
      }
      // A grant is raised only from quota that no outstanding grant covers.
      long free = Math.max(0, quota - sentByOthers - LongStream.of(maxSent).sum());
      long[] raised =
          OrderSplitter.apportion(Math.min(free, (long) DoubleStream.of(raises).sum()), raises);
      Arrays.setAll(grants, i -> grants[i] + raised[i]);
    }
    for (int i = 0; i < count; i++) {
      outstandingGrantsOf(workers.get(i)).put(serial, grants[i]);
    }
    return grants;
  }

  /**
   * Rotates the shares so that rounding favours each worker in turn. Otherwise the last message
   * could stay with a worker that is stuck.
   */
  private static double[] rotated(double[] shares, long serial) {
    double[] rotated = new double[shares.length];
    for (int i = 0; i < shares.length; i++) {
      rotated[(int) ((i + serial / 8) % shares.length)] = shares[i];
    }
    return rotated;
  }

  private NavigableMap<Long, Long> outstandingGrantsOf(OrderSplitter.WorkerSnapshot worker) {
    return outstandingGrants.computeIfAbsent(worker.name(), name -> new TreeMap<>());
  }
}

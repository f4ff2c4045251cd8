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
 * Deals a quota out to the workers, so that a backlog stops on its number. What is left is dealt
 * again with each bulletin, so a slow worker holds nobody up; but what is taken from one worker
 * goes to another only once the first has reported that it knows.
 */
final class QuotaAllocator {
  /** A worker keeps so many seconds' worth of its grant, which may be on their way already. */
  private static final double KEPT_SECONDS = 1.5;

  /** By worker and bulletin: the grants that it may still be acting on. */
  private final Map<String, NavigableMap<Long, Long>> open = new HashMap<>();

  /** The count of its own sends at which each worker is to stop. */
  long[] deal(
      long serial, long quota, List<OrderSplitter.WorkerSnapshot> workers, long sentByOthers) {
    int count = workers.size();
    long[] sent = new long[count];
    long[] atMost = new long[count];
    double[] underWay = new double[count];
    for (int i = 0; i < count; i++) {
      OrderSplitter.WorkerSnapshot worker = workers.get(i);
      NavigableMap<Long, Long> own = openOf(worker);
      own.headMap(worker.heard()).clear();
      sent[i] = worker.tally().load().sent();
      atMost[i] = Math.min(quota, own.values().stream().reduce(sent[i], Math::max));
      long latest = own.isEmpty() || worker.share() == 0 ? 0 : own.lastEntry().getValue();
      double lately = KEPT_SECONDS * worker.delta().perSecond(tally -> tally.load().sent());
      underWay[i] = Math.max(0, Math.min(latest - sent[i], (long) Math.ceil(lately)));
    }
    long[] grants = new long[count];
    Arrays.fill(grants, quota);
    if (quota != LoadOrder.NO_QUOTA) {
      long left = Math.max(0, quota - sentByOthers - LongStream.of(sent).sum());
      long kept = Math.min(left, (long) DoubleStream.of(underWay).sum());
      long[] first = OrderSplitter.whole(kept, underWay);
      long[] second =
          OrderSplitter.whole(left - kept, turned(OrderSplitter.shares(workers), serial));
      double[] raises = new double[count];
      for (int i = 0; i < count; i++) {
        long wanted = sent[i] + first[i] + second[(int) ((i + serial / 8) % count)];
        grants[i] = Math.min(wanted, Math.max(sent[i], atMost[i]));
        raises[i] = (double) (wanted - grants[i]);
      }
      long free = Math.max(0, quota - sentByOthers - LongStream.of(atMost).sum());
      long[] raised =
          OrderSplitter.whole(Math.min(free, (long) DoubleStream.of(raises).sum()), raises);
      Arrays.setAll(grants, i -> grants[i] + raised[i]);
    }
    for (int i = 0; i < count; i++) {
      openOf(workers.get(i)).put(serial, grants[i]);
    }
    return grants;
  }

  /** Rounding favours each worker in turn, so the last message does not stay with a stuck one. */
  private static double[] turned(double[] shares, long serial) {
    double[] turned = new double[shares.length];
    for (int i = 0; i < shares.length; i++) {
      turned[(int) ((i + serial / 8) % shares.length)] = shares[i];
    }
    return turned;
  }

  private NavigableMap<Long, Long> openOf(OrderSplitter.WorkerSnapshot worker) {
    return open.computeIfAbsent(worker.name(), name -> new TreeMap<>());
  }
}

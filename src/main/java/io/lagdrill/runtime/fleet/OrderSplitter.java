package io.lagdrill.runtime.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Splits the engine's order among the workers, so that its rates, caps, quota and counts hold for
 * all of them together. Load and consumers are divided by the workers' shares, and a group's cap by
 * how much each worker can drain.
 */
final class OrderSplitter {
  /** A worker that is not limited by its cap keeps this multiple of its rate, to speed up in. */
  private static final double HEADROOM = 1.1;

  private final QuotaAllocator allocator = new QuotaAllocator();
  private final Map<String, GroupOrder> previousOrders = new HashMap<>();
  private final Map<List<String>, GroupOrder.ConsumerFaults> faultsByWorkerAndGroup =
      new HashMap<>();

  /**
   * A worker's state in its latest report.
   *
   * @param share its share of the work; the shares of all workers add up to at most 1
   * @param ackedSerial the serial of the coordinator message that the report answered
   */
  record WorkerSnapshot(
      String name, double share, long ackedSerial, Tally tally, TallyDelta delta) {}

  /**
   * Returns each worker's order, by worker name.
   *
   * @param serial the serial of the coordinator message that will carry the orders
   * @param sentByOthers how much of the quota was used by workers that are gone
   */
  Map<String, Order> split(
      long serial, Order order, List<WorkerSnapshot> workers, long sentByOthers) {
    LoadOrder load = order.load();
    long[] quotas = allocator.allocate(serial, load.quota(), workers, sentByOthers);
    Map<String, Order> orders = new LinkedHashMap<>();
    for (int i = 0; i < workers.size(); i++) {
      WorkerSnapshot worker = workers.get(i);

      orders.put(
          worker.name(), new Order(load.part(worker.share(), quotas[i]), new LinkedHashMap<>()));
    }
    int groupIndex = 0;
    for (Map.Entry<String, GroupOrder> group : order.groups().entrySet()) {
      List<GroupOrder> parts = splitGroup(group.getKey(), group.getValue(), workers, groupIndex);
      for (int i = 0; i < workers.size(); i++) {
        requireNonNull(orders.get(workers.get(i).name()))
            .groups()
            .put(group.getKey(), parts.get(i));
      }
      groupIndex++;
    }
    return orders;
  }

  /**
   * Divides a total into whole numbers in proportion to the weights. Rounding the running sum makes
   * the parts add up to the total, unless all weights are 0.
   */
  static long[] apportion(long total, double[] weights) {
    double sum = DoubleStream.of(weights).reduce(0, Double::sum);
    long[] parts = new long[weights.length];
    double cumulative = 0;
    long given = 0;
    for (int i = 0; i < parts.length && sum > 0; i++) {
      cumulative += weights[i];
      parts[i] = Math.round(total * (cumulative / sum)) - given;
      given += parts[i];
    }
    return parts;
  }

  static double[] shares(List<WorkerSnapshot> workers) {
    return workers.stream().mapToDouble(WorkerSnapshot::share).toArray();
  }

  private List<GroupOrder> splitGroup(
      String name, GroupOrder order, List<WorkerSnapshot> workers, int groupIndex) {
    int[] consumerCounts = assignConsumers(order.consumers(), shares(workers), groupIndex);
    double[] caps = splitCap(name, order, workers, consumerCounts);
    assignFaults(name, order, workers, consumerCounts, groupIndex);
    Integer pool = order.sink().pool();
    long[] spareConnections =
        apportion(
            Math.max(
                0,
                requireNonNullElse(pool, 0)
                    - IntStream.of(consumerCounts).filter(n -> n > 0).count()),
            IntStream.of(consumerCounts).asDoubleStream().toArray());
    List<GroupOrder> parts = new ArrayList<>();
    for (int i = 0; i < consumerCounts.length; i++) {
      SinkSpec sink = order.sink();
      parts.add(
          new GroupOrder(
              order.activity(),
              caps[i],
              consumerCounts[i],
              pool == null
                  ? sink
                  : sink.tuned(sink.mode(), sink.batch(), 1 + (int) spareConnections[i]),
              faultsByWorkerAndGroup.getOrDefault(
                  List.of(workers.get(i).name(), name), GroupOrder.ConsumerFaults.NONE)));
    }
    return parts;
  }

  /**
   * Returns how many consumers each worker runs. Each consumer in turn goes to the worker with the
   * lowest {@code (consumers + 0.5) / share} (the Sainte-Laguë method), so adding or removing one
   * moves no other. Each group breaks ties from a different worker, or all small groups would run
   * on the first.
   */
  private static int[] assignConsumers(int consumers, double[] shares, int groupIndex) {
    int[] consumerCounts = new int[shares.length];
    for (int placed = 0; placed < consumers; placed++) {
      int best = -1;
      double lowestDensity = Double.POSITIVE_INFINITY;
      for (int step = 0; step < shares.length; step++) {
        int i = (step + groupIndex) % shares.length;
        double density = (consumerCounts[i] + 0.5) / shares[i];
        if (density < lowestDensity) {
          best = i;
          lowestDensity = density;
        }
      }
      if (best >= 0) {
        consumerCounts[best]++;
      }
    }
    return consumerCounts;
  }

  /**
   * Divides a group's cap equally among the consumers that own partitions. What a worker leaves
   * unused, because its partitions are drained or it cannot go faster, passes to the workers that
   * are limited by their cap.
   */
  private static double[] splitCap(
      String name, GroupOrder order, List<WorkerSnapshot> workers, int[] consumerCounts) {
    double[] caps = new double[consumerCounts.length];
    if (Double.isInfinite(order.cap())) {
      Arrays.fill(caps, order.cap());
      return caps;
    }
    double[] weights = new double[consumerCounts.length];
    Arrays.setAll(
        weights,
        i ->
            Math.min(consumerCounts[i], workers.get(i).tally().group(name).gauges().owners())
                + consumerCounts[i] * 0.01);
    double totalWeight = Arrays.stream(weights).sum();
    double[] limitedWeights = new double[consumerCounts.length];
    double unused = 0;
    for (int i = 0; i < consumerCounts.length; i++) {
      if (consumerCounts[i] > 0) {
        double fair = order.cap() * weights[i] / totalWeight;
        caps[i] = Math.min(fair, demand(name, workers.get(i), fair, order.sink().batch()));
        limitedWeights[i] = caps[i] == fair ? weights[i] : 0;
        unused += fair - caps[i];
      }
    }
    double[] receiverWeights = Arrays.stream(limitedWeights).sum() > 0 ? limitedWeights : weights;
    double sum = Arrays.stream(receiverWeights).sum();
    for (int i = 0; i < consumerCounts.length && sum > 0; i++) {
      caps[i] += unused * receiverWeights[i] / sum;
    }
    return caps;
  }

  /** Estimates the rate that a worker could use, which is infinite if it waits for its cap. */
  private static double demand(String group, WorkerSnapshot worker, double fair, int batch) {
    double drained = worker.delta().perSecond(group, GroupTally.Counter.DRAINED);
    // Under a low cap, one batch can wait for longer than a delta covers, and nothing counts as
    // drained until it is written.
    boolean waiting =
        drained == 0
            ? worker.tally().group(group).gauges().sinceCommit() < 1 + 2 * batch / fair
            : worker.delta().perSecond(group, GroupTally.Counter.PACED_NANOS) > 0.1e9;
    return waiting ? Double.POSITIVE_INFINITY : HEADROOM * drained + 0.02 * fair;
  }

  /**
   * Assigns each new kill or stall to exactly one worker. A kill goes to the worker that loses a
   * consumer, if one does. Otherwise, and for a stall, the worker with the most active consumers is
   * chosen.
   */
  private void assignFaults(
      String name,
      GroupOrder order,
      List<WorkerSnapshot> workers,
      int[] consumerCounts,
      int groupIndex) {
    GroupOrder previous = requireNonNullElse(previousOrders.put(name, order), order);
    GroupOrder.ConsumerFaults faults = order.faults();
    int[] before =
        previous.consumers() == order.consumers()
            ? consumerCounts
            : assignConsumers(previous.consumers(), shares(workers), groupIndex);
    Comparator<Integer> byOwners =
        Comparator.comparingInt(i -> workers.get(i).tally().group(name).gauges().owners());
    List<Integer> candidates =
        IntStream.range(0, consumerCounts.length).filter(i -> before[i] > 0).boxed().toList();
    int stallTarget = candidates.stream().max(byOwners).orElse(-1);
    int killTarget =
        candidates.stream()
            .filter(i -> consumerCounts[i] < before[i])
            .findFirst()
            .orElse(stallTarget);
    for (int i = 0; i < consumerCounts.length; i++) {
      List<String> key = List.of(workers.get(i).name(), name);
      GroupOrder.ConsumerFaults own =
          faultsByWorkerAndGroup.getOrDefault(key, GroupOrder.ConsumerFaults.NONE);
      faultsByWorkerAndGroup.put(
          key,
          new GroupOrder.ConsumerFaults(
              own.kills() + (i == killTarget && faults.kills() > previous.faults().kills() ? 1 : 0),
              own.stalls()
                  + (i == stallTarget && faults.stalls() > previous.faults().stalls() ? 1 : 0),
              faults.stalled()));
    }
  }
}

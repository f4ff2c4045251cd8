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
 * all of them together. Load and consumers follow the shares; a group's cap follows its lag.
 */
final class OrderSplitter {
  /** A worker that the cap does not hold back keeps this much room to speed up. */
  private static final double HEADROOM = 1.1;

  private final QuotaAllocator allocator = new QuotaAllocator();
  private final Map<String, GroupOrder> previous = new HashMap<>();
  private final Map<List<String>, GroupOrder.ConsumerFaults> suffered = new HashMap<>();

  /** One worker, as it stood once it had bulletin {@code heard}. Shares add up to 1 at most. */
  record WorkerSnapshot(String name, double share, long heard, Tally tally, TallyDelta delta) {}

  /**
   * For bulletin {@code serial}. {@code sentByOthers} is what workers that are gone took of the
   * quota.
   */
  Map<String, Order> of(long serial, Order order, List<WorkerSnapshot> workers, long sentByOthers) {
    LoadOrder load = order.load();
    long[] quotas = allocator.deal(serial, load.quota(), workers, sentByOthers);
    Map<String, Order> orders = new LinkedHashMap<>();
    for (int i = 0; i < workers.size(); i++) {
      WorkerSnapshot worker = workers.get(i);

      orders.put(
          worker.name(), new Order(load.part(worker.share(), quotas[i]), new LinkedHashMap<>()));
    }
    int turn = 0;
    for (Map.Entry<String, GroupOrder> group : order.groups().entrySet()) {
      List<GroupOrder> parts = group(group.getKey(), group.getValue(), workers, turn);
      for (int i = 0; i < workers.size(); i++) {
        requireNonNull(orders.get(workers.get(i).name()))
            .groups()
            .put(group.getKey(), parts.get(i));
      }
      turn++;
    }
    return orders;
  }

  /** Whole numbers in proportion to the weights, which add up to the total if any has weight. */
  static long[] whole(long total, double[] weights) {
    double sum = DoubleStream.of(weights).reduce(0, Double::sum);
    long[] parts = new long[weights.length];
    double sofar = 0;
    long given = 0;
    for (int i = 0; i < parts.length && sum > 0; i++) {
      sofar += weights[i];
      parts[i] = Math.round(total * (sofar / sum)) - given;
      given += parts[i];
    }
    return parts;
  }

  static double[] shares(List<WorkerSnapshot> workers) {
    return workers.stream().mapToDouble(WorkerSnapshot::share).toArray();
  }

  private List<GroupOrder> group(
      String name, GroupOrder order, List<WorkerSnapshot> workers, int turn) {
    int[] seats = seats(order.consumers(), shares(workers), turn);
    double[] caps = caps(name, order, workers, seats);
    suffer(name, order, workers, seats, turn);
    Integer pool = order.sink().pool();
    long[] spare =
        whole(
            Math.max(
                0, requireNonNullElse(pool, 0) - IntStream.of(seats).filter(n -> n > 0).count()),
            IntStream.of(seats).asDoubleStream().toArray());
    List<GroupOrder> parts = new ArrayList<>();
    for (int i = 0; i < seats.length; i++) {
      SinkSpec sink = order.sink();
      parts.add(
          new GroupOrder(
              order.activity(),
              caps[i],
              seats[i],
              pool == null ? sink : sink.tuned(sink.mode(), sink.batch(), 1 + (int) spare[i]),
              suffered.getOrDefault(
                  List.of(workers.get(i).name(), name), GroupOrder.ConsumerFaults.NONE)));
    }
    return parts;
  }

  /**
   * Seats consumers one at a time, so one more or one fewer moves no other. Each group begins at
   * another worker, or small groups would all sit on the first.
   */
  private static int[] seats(int consumers, double[] shares, int turn) {
    int[] seats = new int[shares.length];
    for (int seated = 0; seated < consumers; seated++) {
      int best = -1;
      double least = Double.POSITIVE_INFINITY;
      for (int step = 0; step < shares.length; step++) {
        int i = (step + turn) % shares.length;
        double crowding = (seats[i] + 0.5) / shares[i];
        if (crowding < least) {
          best = i;
          least = crowding;
        }
      }
      if (best >= 0) {
        seats[best]++;
      }
    }
    return seats;
  }

  /**
   * Each consumer with partitions gets an equal part of the cap. What a worker leaves unused,
   * because its partitions are drained or it can go no faster, passes to those held back.
   */
  private static double[] caps(
      String name, GroupOrder order, List<WorkerSnapshot> workers, int[] seats) {
    double[] caps = new double[seats.length];
    if (Double.isInfinite(order.cap())) {
      Arrays.fill(caps, order.cap());
      return caps;
    }
    double[] weights = new double[seats.length];
    Arrays.setAll(
        weights,
        i ->
            Math.min(seats[i], workers.get(i).tally().group(name).levels().owners())
                + seats[i] * 0.01);
    double all = Arrays.stream(weights).sum();
    double[] hunger = new double[seats.length];
    double unused = 0;
    for (int i = 0; i < seats.length; i++) {
      if (seats[i] > 0) {
        double fair = order.cap() * weights[i] / all;
        caps[i] = Math.min(fair, demand(name, workers.get(i), fair, order.sink().batch()));
        hunger[i] = caps[i] == fair ? weights[i] : 0;
        unused += fair - caps[i];
      }
    }
    double[] takers = Arrays.stream(hunger).sum() > 0 ? hunger : weights;
    double sum = Arrays.stream(takers).sum();
    for (int i = 0; i < seats.length && sum > 0; i++) {
      caps[i] += unused * takers[i] / sum;
    }
    return caps;
  }

  private static double demand(String group, WorkerSnapshot worker, double fair, int batch) {
    double drained = worker.delta().perSecond(group, GroupTally.Counter.DRAINED);
    // Under a low cap a batch waits for longer than a stride, and shows only when it is through.
    boolean waiting =
        drained == 0
            ? worker.tally().group(group).levels().sinceCommit() < 1 + 2 * batch / fair
            : worker.delta().perSecond(group, GroupTally.Counter.PACED_NANOS) > 0.1e9;
    return waiting ? Double.POSITIVE_INFINITY : HEADROOM * drained + 0.02 * fair;
  }

  /** Each kill or stall befalls one worker's consumer: a kill, that of the one who loses a seat. */
  private void suffer(
      String name, GroupOrder order, List<WorkerSnapshot> workers, int[] seats, int turn) {
    GroupOrder was = requireNonNullElse(previous.put(name, order), order);
    GroupOrder.ConsumerFaults mishaps = order.mishaps();
    int[] before =
        was.consumers() == order.consumers()
            ? seats
            : seats(was.consumers(), shares(workers), turn);
    Comparator<Integer> byOwners =
        Comparator.comparingInt(i -> workers.get(i).tally().group(name).levels().owners());
    List<Integer> seated =
        IntStream.range(0, seats.length).filter(i -> before[i] > 0).boxed().toList();
    int stalls = seated.stream().max(byOwners).orElse(-1);
    int dies = seated.stream().filter(i -> seats[i] < before[i]).findFirst().orElse(stalls);
    for (int i = 0; i < seats.length; i++) {
      List<String> key = List.of(workers.get(i).name(), name);
      GroupOrder.ConsumerFaults own = suffered.getOrDefault(key, GroupOrder.ConsumerFaults.NONE);
      suffered.put(
          key,
          new GroupOrder.ConsumerFaults(
              own.kills() + (i == dies && mishaps.kills() > was.mishaps().kills() ? 1 : 0),
              own.stalls() + (i == stalls && mishaps.stalls() > was.mishaps().stalls() ? 1 : 0),
              mishaps.stalled()));
    }
  }
}

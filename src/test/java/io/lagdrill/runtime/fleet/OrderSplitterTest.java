package io.lagdrill.runtime.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OrderSplitterTest {
  private static final SinkSpec SINK =
      DrillLoader.parse(
              """
              name: divided
              workload: {rate: 1k/s, topics: {orders: {partitions: 6}}}
              groups: {billing: {}}
              phases: [{steady: {for: 1m}}]
              """)
          .group("billing")
          .sink();

  private static Order order(
      long quota, double cap, int consumers, GroupOrder.ConsumerFaults faults) {
    SinkSpec pooled = SINK.tuned(SINK.mode(), 200, consumers + 7);
    return new Order(
        new LoadOrder(9000, quota, Map.of("orders", 1.0)),
        Map.of(
            "billing", new GroupOrder(ConsumerActivity.RUNNING, cap, consumers, pooled, faults)));
  }

  private static Tally tally(long sent, long drained, long pacedNanos) {
    GroupTally group =
        new GroupTally(
            Map.of(GroupTally.Counter.DRAINED, drained, GroupTally.Counter.PACED_NANOS, pacedNanos),
            LatencyHistogram.NONE,
            LatencyHistogram.NONE,
            LatencyHistogram.NONE,
            new GroupTally.Gauges(2, 0, false, drained > 0 ? 0 : 60, 0, null));
    return new Tally(
        new LoadTally(sent, sent, Map.of(), 0, LatencyHistogram.NONE, 0, 0, null),
        Map.of("billing", group),
        0,
        0,
        0,
        null);
  }

  private static OrderSplitter.WorkerSnapshot worker(
      int number, double share, Tally before, Tally now) {
    return new OrderSplitter.WorkerSnapshot(
        "w" + number, share, 0, now, new TallyDelta(before, now, 1));
  }

  private static List<OrderSplitter.WorkerSnapshot> thirds(Tally... tallies) {
    return IntStream.range(0, 3).mapToObj(i -> worker(i, 1 / 3.0, Tally.NONE, tallies[i])).toList();
  }

  private static List<GroupOrder> billing(Map<String, Order> orders) {
    return orders.values().stream().map(order -> order.group("billing")).toList();
  }

  @Test
  void thePartsAddUpToTheOrder() {
    Random random = new Random(7);
    for (int round = 0; round < 300; round++) {
      int[] owned = random.ints(1 + random.nextInt(7), 0, 20).toArray();
      owned[0]++;
      int all = IntStream.of(owned).sum();
      List<OrderSplitter.WorkerSnapshot> workers = new ArrayList<>();
      for (int i = 0; i < owned.length; i++) {
        Tally now = tally(random.nextInt(5000), random.nextInt(3) * 400L, random.nextInt(2) << 30);
        workers.add(worker(i, (double) owned[i] / all, Tally.NONE, now));
      }
      int consumers = 1 + random.nextInt(40);
      long quota = 40_000L + random.nextInt(9000);

      Map<String, Order> orders =
          new OrderSplitter()
              .split(
                  1, order(quota, 2500, consumers, GroupOrder.ConsumerFaults.NONE), workers, 1234);

      assertThat(orders.values().stream().mapToDouble(order -> order.load().perSecond()).sum())
          .isCloseTo(9000, within(1e-6));
      assertThat(orders.values().stream().mapToLong(order -> order.load().quota()).sum())
          .isEqualTo(quota - 1234);
      List<GroupOrder> withConsumers =
          billing(orders).stream().filter(part -> part.consumers() > 0).toList();
      assertThat(withConsumers.stream().mapToInt(GroupOrder::consumers).sum()).isEqualTo(consumers);
      assertThat(withConsumers.stream().mapToInt(part -> part.sink().pool()).sum())
          .isEqualTo(consumers + 7);
      assertThat(withConsumers).allMatch(part -> part.cap() > 0);
      assertThat(withConsumers.stream().mapToDouble(GroupOrder::cap).sum())
          .isCloseTo(2500, within(1e-6));
    }
  }

  @Test
  void aBacklogStopsAtItsTargetHoweverLateOrdersAndReportsAre() {
    long[] speeds = {10_000, 3000, 0};
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      QuotaAllocator allocator = new QuotaAllocator();
      OrderSplitter.WorkerSnapshot[] reported =
          thirds(Tally.NONE, Tally.NONE, Tally.NONE).toArray(OrderSplitter.WorkerSnapshot[]::new);
      long[] sent = new long[3];
      long[] quota = new long[3];
      long[] ackedSerials = new long[3];
      for (long serial = 1; serial < 150; serial++) {
        long[] grants = allocator.allocate(serial, 200_001, List.of(reported), 0);
        for (int i = 0; i < 3; i++) {
          if (random.nextInt(3) > 0) {
            quota[i] = grants[i];
            ackedSerials[i] = serial;
          }
          if (random.nextInt(3) > 0) {
            Tally now = tally(sent[i], 0, 0);
            reported[i] =
                new OrderSplitter.WorkerSnapshot(
                    "w" + i,
                    1 / 3.0,
                    ackedSerials[i],
                    now,
                    new TallyDelta(reported[i].tally(), now, 1));
          }
          sent[i] = Math.max(sent[i], Math.min(sent[i] + speeds[i], quota[i]));
        }
      }
      assertThat(LongStream.of(sent).sum()).as("seed %d", seed).isEqualTo(200_001);
    }
  }

  @Test
  void aCapGoesToWhoeverStillHasLag() {
    List<OrderSplitter.WorkerSnapshot> workers =
        thirds(tally(0, 0, 0), tally(0, 200, 0), tally(0, 1000, 1_500_000_000));

    List<GroupOrder> parts =
        billing(
            new OrderSplitter()
                .split(1, order(0, 3000, 6, GroupOrder.ConsumerFaults.NONE), workers, 0));

    assertThat(parts.get(0).cap()).isLessThan(30);
    assertThat(parts.get(1).cap()).isBetween(200.0, 250.0);
    assertThat(parts.get(2).cap()).isGreaterThan(2700);
  }

  @Test
  void aKillGoesOnlyToTheWorkerThatLosesAConsumer() {
    Tally idle = tally(0, 0, 0);
    List<OrderSplitter.WorkerSnapshot> workers = thirds(idle, idle, idle);
    OrderSplitter splitter = new OrderSplitter();
    splitter.split(1, order(0, 1, 6, GroupOrder.ConsumerFaults.NONE), workers, 0);
    Order killing = order(0, 1, 5, new GroupOrder.ConsumerFaults(1, 0, false));
    splitter.split(2, killing, workers, 0);

    assertThat(billing(splitter.split(2, killing, workers, 0)))
        .map(part -> List.of(part.consumers(), part.faults().kills()))
        .containsExactlyInAnyOrder(List.of(2, 0), List.of(2, 0), List.of(1, 1));
  }
}

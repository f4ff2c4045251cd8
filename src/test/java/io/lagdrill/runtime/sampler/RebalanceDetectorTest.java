package io.lagdrill.runtime.sampler;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.file.BundledDrills;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.runtime.probe.LagReading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RebalanceDetectorTest {
  private static final SinkSpec SINK =
      DrillLoader.parse(BundledDrills.text("chaos")).group("billing").sink();

  private final RebalanceDetector group = new RebalanceDetector("billing", false, 0);
  private final List<String> events = new ArrayList<>();
  private long assignments;
  private double now;

  @BeforeEach
  void form() {
    order(3, GroupOrder.ConsumerFaults.NONE);
    rebalance(3);
    assertThat(group.formed()).isTrue();
  }

  @Test
  void aRebalanceThatNobodyOrderedCountsOnce() {
    assignments++;
    observe(false, 3);
    rebalance(3);

    assertThat(group.rebalances()).isEqualTo(1);
    assertThat(events).containsExactly("billing rebalances");
  }

  @Test
  void aKilledMemberDoesNotPassForItsReplacement() {
    GroupOrder.ConsumerFaults killed = new GroupOrder.ConsumerFaults(1, 0, false);
    order(2, killed);
    observe(true, 3);
    order(3, killed);
    observe(true, 3);
    assertThat(group.formed()).isFalse();
    observe(false, 4);
    rebalance(3);

    assertThat(group.rebalances()).isZero();
    assertThat(events)
        .containsExactly("group billing rebalanced as planned and now has 3 consumers");
  }

  @Test
  void aStallShowsWhenTheGroupNoticesIt() {
    order(3, new GroupOrder.ConsumerFaults(0, 1, true));
    observe(true, 3);
    rebalance(2);
    order(3, new GroupOrder.ConsumerFaults(0, 1, false));
    observe(true, 2);
    rebalance(3);

    assertThat(group.rebalances()).isZero();
    assertThat(events)
        .containsExactly(
            "billing rebalances around its stalled consumer",
            "group billing rebalanced as planned and now has 3 consumers");
  }

  private void order(int consumers, GroupOrder.ConsumerFaults faults) {
    group.expect(new GroupOrder(ConsumerActivity.RUNNING, 1, consumers, SINK, faults), now);
  }

  private void rebalance(int members) {
    assignments += members;
    observe(true, members);
    observe(true, members);
  }

  private void observe(boolean stable, int members) {
    group
        .observe(new LagReading.Members(stable, members, Map.of()), assignments, ++now)
        .ifPresent(event -> events.add(event.text()));
  }
}

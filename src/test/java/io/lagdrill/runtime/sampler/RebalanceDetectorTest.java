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
  private final List<String> told = new ArrayList<>();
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
    see(false, 3);
    rebalance(3);

    assertThat(group.rebalances()).isEqualTo(1);
    assertThat(told).containsExactly("billing rebalances");
  }

  @Test
  void aKilledMemberDoesNotPassForItsReplacement() {
    GroupOrder.ConsumerFaults killed = new GroupOrder.ConsumerFaults(1, 0, false);
    order(2, killed);
    see(true, 3);
    order(3, killed);
    see(true, 3);
    assertThat(group.formed()).isFalse();
    see(false, 4);
    rebalance(3);

    assertThat(group.rebalances()).isZero();
    assertThat(told).containsExactly("billing has regrouped as ordered, with 3 in it");
  }

  @Test
  void aStallShowsWhenTheGroupNoticesIt() {
    order(3, new GroupOrder.ConsumerFaults(0, 1, true));
    see(true, 3);
    rebalance(2);
    order(3, new GroupOrder.ConsumerFaults(0, 1, false));
    see(true, 2);
    rebalance(3);

    assertThat(group.rebalances()).isZero();
    assertThat(told)
        .containsExactly(
            "billing rebalances around its stalled consumer",
            "billing has regrouped as ordered, with 3 in it");
  }

  private void order(int consumers, GroupOrder.ConsumerFaults mishaps) {
    group.expect(new GroupOrder(ConsumerActivity.RUNNING, 1, consumers, SINK, mishaps), now);
  }

  private void rebalance(int members) {
    assignments += members;
    see(true, members);
    see(true, members);
  }

  private void see(boolean stable, int members) {
    group
        .observe(new LagReading.Members(stable, members, Map.of()), assignments, ++now)
        .ifPresent(event -> told.add(event.text()));
  }
}

package io.lagdrill.runtime.sampler;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.runtime.probe.LagReading;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Whether one group is formed, and how often it has rebalanced of its own accord. A rebalance lasts
 * from the first change of assignments until the brokers call the group stable with every member
 * in.
 */
final class RebalanceDetector {
  /** One that has not settled by then and changes again is another. */
  private static final double LONGEST_REBALANCE = 10;

  private final String name;
  private final boolean external;
  private @Nullable GroupOrder order;
  private @Nullable Map<TopicPartition, String> owners;
  private long assignments;
  private boolean formed;
  private boolean ordered = true;
  private boolean everFormed;

  /** Until one has joined, a dead member that the brokers still count could pass for it. */
  private boolean newcomer;

  private double since;
  private int rebalances;

  RebalanceDetector(String name, boolean external, int rebalances) {
    this.name = name;
    this.external = external;
    this.rebalances = rebalances;
  }

  /** Notes an order that is about to be carried out. */
  void expect(GroupOrder next, double elapsed) {
    boolean regroups =
        order == null
            || members(order) != members(next)
            || order.mishaps().kills() < next.mishaps().kills()
            || (order.mishaps().stalled() && !next.mishaps().stalled())
            || (external && order.activity() != next.activity());
    if (regroups) {
      boolean grows = order != null && members(next) > members(order);
      newcomer = !external && members(next) > 0 && (newcomer || grows);
      formed = false;
      ordered = true;
      since = elapsed;
    }
    order = next;
  }

  /**
   * Takes in a tick.
   *
   * @param seen null if the brokers did not say
   * @param assignmentsNow how often its consumers have been given partitions
   */
  Optional<TimelineEvent> observe(
      LagReading.@Nullable Members seen, long assignmentsNow, double elapsed) {
    boolean changed =
        external
            ? seen != null && seen.stable() && owners != null && !owners.equals(seen.owners())
            : assignmentsNow != assignments;
    assignments = assignmentsNow;
    newcomer &= !changed;
    owners = seen != null && seen.stable() ? seen.owners() : owners;
    if (order == null) {
      return Optional.empty();
    }
    if (changed && !ordered && (formed || elapsed - since > LONGEST_REBALANCE)) {
      formed = false;
      since = elapsed;
      if (order.mishaps().stalled()) {
        return event(elapsed, name + " rebalances around its stalled consumer");
      }
      rebalances++;
      return Optional.of(TimelineEvent.unorderedRebalance(elapsed, name));
    }
    int expected = members(order) - (order.mishaps().stalled() && !ordered ? 1 : 0);
    boolean whole = seen != null && seen.stable() && (external || seen.count() == expected);
    if (formed || !whole || changed || newcomer) {
      return Optional.empty();
    }
    formed = true;
    boolean worthTelling = ordered && everFormed;
    ordered = false;
    everFormed = true;
    return worthTelling && seen != null
        ? event(elapsed, "%s has regrouped as ordered, with %d in it".formatted(name, seen.count()))
        : Optional.empty();
  }

  private static int members(GroupOrder order) {
    return order.activity() == ConsumerActivity.STOPPED ? 0 : order.consumers();
  }

  private static Optional<TimelineEvent> event(double elapsed, String text) {
    return Optional.of(new TimelineEvent(elapsed, TimelineEvent.Type.REBALANCE, text));
  }

  boolean formed() {
    return formed;
  }

  /** Whether the drill need not wait for it before it begins. */
  boolean ready() {
    return formed || external || (order != null && members(order) == 0);
  }

  int rebalances() {
    return rebalances;
  }
}

package io.lagdrill.runtime.sampler;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.runtime.probe.LagReading;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether one consumer group is formed, and counts the rebalances that no order caused. A
 * rebalance lasts from the first change of assignment until the brokers report the group as stable
 * with all its members.
 */
final class RebalanceDetector {
  /** After this long, a further change in a group that is not yet stable is a new rebalance. */
  private static final double MAX_REBALANCE_SECONDS = 10;

  private final String name;
  private final boolean external;
  private @Nullable GroupOrder order;
  private @Nullable Map<TopicPartition, String> owners;
  private long assignments;
  private boolean formed;
  private boolean planned = true;
  private boolean everFormed;

  /** Until a new member has joined, a dead one that the brokers still list could pass for it. */
  private boolean awaitingNewMember;

  private double rebalanceStart;
  private int rebalances;

  RebalanceDetector(String name, boolean external, int rebalances) {
    this.name = name;
    this.external = external;
    this.rebalances = rebalances;
  }

  /** Records an order that is about to be carried out, and whether it will cause a rebalance. */
  void expect(GroupOrder next, double elapsed) {
    boolean causesRebalance =
        order == null
            || members(order) != members(next)
            || order.faults().kills() < next.faults().kills()
            || (order.faults().stalled() && !next.faults().stalled())
            || (external && order.activity() != next.activity());
    if (causesRebalance) {
      boolean grows = order != null && members(next) > members(order);
      awaitingNewMember = !external && members(next) > 0 && (awaitingNewMember || grows);
      formed = false;
      planned = true;
      rebalanceStart = elapsed;
    }
    order = next;
  }

  /**
   * Updates the state after a tick, and returns the event for the timeline, if there is one.
   *
   * @param observed the group as the brokers describe it, or null if they did not answer
   * @param assignmentsNow how often its consumers have been assigned partitions in total
   */
  Optional<TimelineEvent> observe(
      LagReading.@Nullable Members observed, long assignmentsNow, double elapsed) {
    boolean changed =
        external
            ? observed != null
                && observed.stable()
                && owners != null
                && !owners.equals(observed.owners())
            : assignmentsNow != assignments;
    assignments = assignmentsNow;
    awaitingNewMember &= !changed;
    owners = observed != null && observed.stable() ? observed.owners() : owners;
    if (order == null) {
      return Optional.empty();
    }
    if (changed && !planned && (formed || elapsed - rebalanceStart > MAX_REBALANCE_SECONDS)) {
      formed = false;
      rebalanceStart = elapsed;
      if (order.faults().stalled()) {
        return event(elapsed, name + " rebalances around its stalled consumer");
      }
      rebalances++;
      return Optional.of(TimelineEvent.unplannedRebalance(elapsed, name));
    }
    int expected = members(order) - (order.faults().stalled() && !planned ? 1 : 0);
    boolean complete =
        observed != null && observed.stable() && (external || observed.count() == expected);
    if (formed || !complete || changed || awaitingNewMember) {
      return Optional.empty();
    }
    formed = true;
    boolean report = planned && everFormed;
    planned = false;
    everFormed = true;
    return report && observed != null
        ? event(
            elapsed,
            "group %s rebalanced as planned and now has %s"
                .formatted(name, HumanFormat.countOf(observed.count(), "consumer")))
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

  /** Returns whether the drill can begin without waiting for this group. */
  boolean ready() {
    return formed || external || (order != null && members(order) == 0);
  }

  int rebalances() {
    return rebalances;
  }
}

package io.lagdrill.engine.protocol;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.SinkSpec;

/**
 * The desired state of one consumer group.
 *
 * @param cap the rate limit for the whole group in messages a second, infinite for no limit
 */
public record GroupOrder(
    ConsumerActivity activity, double cap, int consumers, SinkSpec sink, ConsumerFaults faults) {

  /**
   * The faults to inject into a group's consumers. The counts are cumulative, so repeating an order
   * does not repeat a fault.
   *
   * @param kills how many consumers were ordered to die without leaving the group
   * @param stalls how many consumers were ordered to stop polling while they hold unwritten rows
   * @param stalled whether the latest stall is still in force
   */
  public record ConsumerFaults(int kills, int stalls, boolean stalled) {
    public static final ConsumerFaults NONE = new ConsumerFaults(0, 0, false);
  }

  public GroupOrder halted() {
    return activity == ConsumerActivity.RUNNING
        ? new GroupOrder(ConsumerActivity.PAUSED, cap, consumers, sink, faults)
        : this;
  }
}

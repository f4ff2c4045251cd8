package io.lagdrill.engine.protocol;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.SinkSpec;

/**
 * What one group is to do.
 *
 * @param cap messages a second for the whole group, infinite for none
 */
public record GroupOrder(
    ConsumerActivity activity, double cap, int consumers, SinkSpec sink, ConsumerFaults mishaps) {

  /**
   * Faults that happen inside a consumer. Counts are cumulative, so a repeated order repeats none.
   *
   * @param kills consumers that were to die without a goodbye
   * @param stalls consumers that were to stop polling with rows in hand
   * @param stalled whether the last of those is to stay asleep
   */
  public record ConsumerFaults(int kills, int stalls, boolean stalled) {
    public static final ConsumerFaults NONE = new ConsumerFaults(0, 0, false);
  }

  public GroupOrder halted() {
    return activity == ConsumerActivity.RUNNING
        ? new GroupOrder(ConsumerActivity.PAUSED, cap, consumers, sink, mishaps)
        : this;
  }
}

package io.lagdrill.protocol;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.SinkSpec;

/**
 * What one group is to do.
 *
 * @param cap messages a second for the whole group, infinite for none
 */
public record GroupOrder(
    Activity activity, double cap, int consumers, SinkSpec sink, Mishaps mishaps) {

  /**
   * Faults that happen inside a consumer. Counts are cumulative, so a repeated order repeats none.
   *
   * @param kills consumers that were to die without a goodbye
   * @param stalls consumers that were to stop polling with rows in hand
   * @param stalled whether the last of those is to stay asleep
   */
  public record Mishaps(int kills, int stalls, boolean stalled) {
    public static final Mishaps NONE = new Mishaps(0, 0, false);
  }

  public GroupOrder halted() {
    return activity == Activity.RUNNING
        ? new GroupOrder(Activity.PAUSED, cap, consumers, sink, mishaps)
        : this;
  }
}

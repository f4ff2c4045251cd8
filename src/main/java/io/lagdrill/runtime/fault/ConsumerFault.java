package io.lagdrill.runtime.fault;

import io.lagdrill.drill.FaultKind;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.Order;

/** Kills, stalls or adds a consumer, through the order, so that it works on workers too. */
record ConsumerFault(FaultKind kind, String group) implements FaultAction {

  @Override
  public String describe() {
    return switch (kind) {
      case KILL_CONSUMER -> "a consumer of " + group + " dies without a goodbye";
      case STALL_CONSUMER -> "a consumer of " + group + " stalls past its poll interval";
      default -> "another consumer joins " + group;
    };
  }

  @Override
  public Order applyTo(Order order, boolean inForce) {
    GroupOrder was = order.group(group);
    GroupOrder.ConsumerFaults mishaps = was.mishaps();
    int more = 0;
    switch (kind) {
      case KILL_CONSUMER -> {
        mishaps =
            new GroupOrder.ConsumerFaults(mishaps.kills() + 1, mishaps.stalls(), mishaps.stalled());
        more = -1;
      }
      case STALL_CONSUMER ->
          mishaps =
              new GroupOrder.ConsumerFaults(
                  mishaps.kills(), mishaps.stalls() + 1, mishaps.stalled() || inForce);
      default -> more = 1;
    }
    int consumers = Math.max(0, was.consumers() + (inForce ? more : 0));
    return order.with(
        group, new GroupOrder(was.activity(), was.cap(), consumers, was.sink(), mishaps));
  }
}

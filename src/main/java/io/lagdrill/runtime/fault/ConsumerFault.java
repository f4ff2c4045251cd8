package io.lagdrill.runtime.fault;

import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupOrder.ConsumerFaults;
import io.lagdrill.engine.protocol.Order;

/** A fault in a group's consumers. It acts only through the order, so it reaches workers too. */
abstract class ConsumerFault implements FaultAction {
  final String group;
  private final int extraConsumers;

  /** {@code extraConsumers} is added to the size of the group while the fault is in force. */
  ConsumerFault(FaultContext context, int extraConsumers) {
    this.group = context.group();
    this.extraConsumers = extraConsumers;
  }

  /** Returns the group's fault counts with this fault included. */
  ConsumerFaults addTo(ConsumerFaults faults, boolean inForce) {
    return faults;
  }

  @Override
  public final Order applyTo(Order order, boolean inForce) {
    GroupOrder before = order.group(group);
    int consumers = Math.max(0, before.consumers() + (inForce ? extraConsumers : 0));
    ConsumerFaults faults = addTo(before.faults(), inForce);
    return order.with(
        group, new GroupOrder(before.activity(), before.cap(), consumers, before.sink(), faults));
  }
}

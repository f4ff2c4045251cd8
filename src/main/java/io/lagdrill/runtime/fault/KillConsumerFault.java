package io.lagdrill.runtime.fault;

import io.lagdrill.engine.protocol.GroupOrder.ConsumerFaults;

/** Ends one consumer as a crash would, so that its partitions wait for the session timeout. */
final class KillConsumerFault extends ConsumerFault {
  KillConsumerFault(FaultContext context) {
    super(context, -1);
  }

  @Override
  public String describe() {
    return "a consumer of " + group + " dies without leaving the group";
  }

  @Override
  ConsumerFaults addTo(ConsumerFaults faults, boolean inForce) {
    return new ConsumerFaults(faults.kills() + 1, faults.stalls(), faults.stalled());
  }
}

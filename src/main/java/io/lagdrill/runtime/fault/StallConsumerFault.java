package io.lagdrill.runtime.fault;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.GroupOrder.ConsumerFaults;
import io.lagdrill.infra.kafka.ConsumerSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Makes one consumer stop polling for longer than its {@code max.poll.interval.ms}. */
final class StallConsumerFault extends ConsumerFault {
  private static final Duration MARGIN = Duration.ofSeconds(2);

  private final Drill drill;

  StallConsumerFault(FaultContext context) {
    super(context, 0);
    drill = context.drill();
  }

  @Override
  public String describe() {
    return "a consumer of " + group + " stalls past its poll interval";
  }

  /** A stall always outlasts the poll interval, or the consumer would keep its partitions. */
  @Override
  public Duration length(Duration configured) {
    return Collections.max(
        List.of(configured, ConsumerSettings.pollInterval(drill, group).plus(MARGIN)));
  }

  @Override
  ConsumerFaults addTo(ConsumerFaults faults, boolean inForce) {
    return new ConsumerFaults(faults.kills(), faults.stalls() + 1, faults.stalled() || inForce);
  }
}

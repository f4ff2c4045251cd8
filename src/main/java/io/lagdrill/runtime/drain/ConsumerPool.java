package io.lagdrill.runtime.drain;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.postgres.CircuitBreakerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Starts, stops, kills and stalls one group's consumers to match its order. It is not thread-safe.
 */
final class ConsumerPool {
  private final GroupContext context;
  private final List<DrainConsumer> members = new ArrayList<>();
  private final List<DrainConsumer> leaving = new ArrayList<>();
  private final IntFunction<DrainConsumer> consumerFactory;
  private GroupOrder.ConsumerFaults appliedFaults;
  private int started;

  /** Creates an empty pool. {@code consumerFactory} starts a consumer, given its number. */
  ConsumerPool(GroupContext context, IntFunction<DrainConsumer> consumerFactory) {
    this.context = context;
    this.consumerFactory = consumerFactory;
    appliedFaults = context.order.faults();
  }

  void order(GroupOrder order) {
    boolean activityChanged = order.activity() != context.order.activity();
    context.order = order;
    applyFaults(order.faults());
    int wanted = order.activity() == ConsumerActivity.STOPPED ? 0 : order.consumers();
    while (members.size() > wanted) {
      stop(members.getLast(), false);
    }
    if (context.writer != null) {
      context.writer.pool().resize(GroupContext.poolSize(order));
    }
    while (members.size() < wanted) {
      members.add(consumerFactory.apply(++started));
    }
    leaving.removeIf(DrainConsumer::isTerminated);
    if (activityChanged) {
      members.forEach(DrainConsumer::wake);
    }
  }

  /** The order carries running totals, so a repeated order causes no second fault. */
  private void applyFaults(GroupOrder.ConsumerFaults faults) {
    for (int kill = appliedFaults.kills(); kill < faults.kills(); kill++) {
      faultTarget().ifPresent(member -> stop(member, true));
    }
    if (!faults.stalled()) {
      members.forEach(member -> member.control.stall(false));
    } else {
      for (int stall = appliedFaults.stalls(); stall < faults.stalls(); stall++) {
        faultTarget().ifPresent(member -> member.control.stall(true));
      }
    }
    appliedFaults = faults;
  }

  /** Picks a consumer that is not stalled, and prefers one that owns partitions. */
  private Optional<DrainConsumer> faultTarget() {
    List<DrainConsumer> active =
        members.stream().filter(member -> !member.control.stalled()).toList();
    return active.stream()
        .filter(DrainConsumer::ownsPartitions)
        .findFirst()
        .or(() -> active.stream().findFirst());
  }

  private void stop(DrainConsumer member, boolean kill) {
    member.leave(kill);
    members.remove(member);
    leaving.add(member);
  }

  void abortHungWrites() {
    if (context.writer != null) {
      context.writer.pool().abortHungWrites();
    }
  }

  GroupTally tally() {
    members.forEach(DrainConsumer::recordThrottling);
    int owners = (int) members.stream().filter(DrainConsumer::ownsPartitions).count();
    return context.metrics.tally(
        owners,
        context.writer == null ? CircuitBreakerPool.Status.NONE : context.writer.pool().status());
  }

  void stopAll() {
    context.order = context.order.halted();
    List.copyOf(members).forEach(member -> stop(member, false));
  }

  /**
   * Waits for the consumers to stop, and aborts writes that outlast the deadline. The group writes
   * nothing to the database after this.
   */
  void close(long deadlineNanos) throws InterruptedException {
    for (DrainConsumer member : leaving) {
      if (!member.awaitTermination(deadlineNanos) && context.writer != null) {
        context.writer.pool().abortWritesOlderThan(Duration.ZERO);
      }
    }
    if (context.writer != null) {
      context.writer.pool().close();
    }
  }
}

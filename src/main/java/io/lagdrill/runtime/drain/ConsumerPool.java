package io.lagdrill.runtime.drain;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Keeps one group's consumers as the order has them. One thread at a time may call it. */
final class ConsumerPool {
  private final GroupContext context;
  private final List<DrainConsumer> members = new ArrayList<>();
  private final List<DrainConsumer> leaving = new ArrayList<>();
  private final IntFunction<DrainConsumer> hire;
  private GroupOrder.ConsumerFaults done;
  private int hired;

  /** {@code hire} starts the consumer with a number. */
  ConsumerPool(GroupContext context, IntFunction<DrainConsumer> hire) {
    this.context = context;
    this.hire = hire;
    done = context.order.mishaps();
  }

  void order(GroupOrder order) {
    boolean changed = order.activity() != context.order.activity();
    context.order = order;
    suffer(order.mishaps());
    int wanted = order.activity() == ConsumerActivity.STOPPED ? 0 : order.consumers();
    while (members.size() > wanted) {
      dismiss(members.get(members.size() - 1), false);
    }
    if (context.store != null) {
      context.store.database().resize(GroupContext.poolSize(order));
    }
    while (members.size() < wanted) {
      members.add(hire.apply(++hired));
    }
    leaving.removeIf(DrainConsumer::isGone);
    if (changed) {
      members.forEach(DrainConsumer::wake);
    }
  }

  private void suffer(GroupOrder.ConsumerFaults mishaps) {
    for (int kill = done.kills(); kill < mishaps.kills(); kill++) {
      victim().ifPresent(member -> dismiss(member, true));
    }
    if (!mishaps.stalled()) {
      members.forEach(member -> member.control.stall(false));
    } else {
      for (int stall = done.stalls(); stall < mishaps.stalls(); stall++) {
        victim().ifPresent(member -> member.control.stall(true));
      }
    }
    done = mishaps;
  }

  private Optional<DrainConsumer> victim() {
    List<DrainConsumer> awake =
        members.stream().filter(member -> !member.control.stalled()).toList();
    return awake.stream()
        .filter(DrainConsumer::holdsPartitions)
        .findFirst()
        .or(() -> awake.stream().findFirst());
  }

  private void dismiss(DrainConsumer member, boolean silently) {
    member.leave(silently);
    members.remove(member);
    leaving.add(member);
  }

  void cutOffHungWrites() {
    if (context.store != null) {
      context.store.database().cutOffHungWrites();
    }
  }

  GroupTally tally() {
    int owners = (int) members.stream().filter(DrainConsumer::holdsPartitions).count();
    return context.meter.tally(
        context.store == null
            ? new GroupTally.Levels(owners, 0, false, context.meter.sinceCommit(), 0, null)
            : context.store.database().levels(owners));
  }

  void dismissAll() {
    context.order = context.order.halted();
    List.copyOf(members).forEach(member -> dismiss(member, false));
  }

  /** After this, nothing more of the group's lands in the database. */
  void close(long deadline) throws InterruptedException {
    for (DrainConsumer member : leaving) {
      if (!member.awaitGone(deadline) && context.store != null) {
        context.store.database().cutOff(Duration.ZERO);
      }
    }
    if (context.store != null) {
      context.store.database().close();
    }
  }
}

package io.lagdrill.drain;

import io.lagdrill.drill.Activity;
import io.lagdrill.protocol.GroupOrder;
import io.lagdrill.protocol.GroupTally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Keeps one group's consumers as the order has them. One thread at a time may call it. */
final class GroupDrain {
  private final Team team;
  private final List<Member> members = new ArrayList<>();
  private final List<Member> leaving = new ArrayList<>();
  private final IntFunction<Member> hire;
  private GroupOrder.Mishaps done;
  private int hired;

  /** {@code hire} starts the consumer with a number. */
  GroupDrain(Team team, IntFunction<Member> hire) {
    this.team = team;
    this.hire = hire;
    done = team.order.mishaps();
  }

  void order(GroupOrder order) {
    boolean changed = order.activity() != team.order.activity();
    team.order = order;
    suffer(order.mishaps());
    int wanted = order.activity() == Activity.STOPPED ? 0 : order.consumers();
    while (members.size() > wanted) {
      dismiss(members.get(members.size() - 1), false);
    }
    if (team.store != null) {
      team.store.database().resize(Team.poolSize(order));
    }
    while (members.size() < wanted) {
      members.add(hire.apply(++hired));
    }
    leaving.removeIf(Member::isGone);
    if (changed) {
      members.forEach(Member::wake);
    }
  }

  private void suffer(GroupOrder.Mishaps mishaps) {
    for (int kill = done.kills(); kill < mishaps.kills(); kill++) {
      victim().ifPresent(member -> dismiss(member, true));
    }
    if (!mishaps.stalled()) {
      members.forEach(member -> member.mood.stall(false));
    } else {
      for (int stall = done.stalls(); stall < mishaps.stalls(); stall++) {
        victim().ifPresent(member -> member.mood.stall(true));
      }
    }
    done = mishaps;
  }

  private Optional<Member> victim() {
    List<Member> awake = members.stream().filter(member -> !member.mood.stalled()).toList();
    return awake.stream()
        .filter(Member::holdsPartitions)
        .findFirst()
        .or(() -> awake.stream().findFirst());
  }

  private void dismiss(Member member, boolean silently) {
    member.leave(silently);
    members.remove(member);
    leaving.add(member);
  }

  void cutOffHungWrites() {
    if (team.store != null) {
      team.store.database().cutOffHungWrites();
    }
  }

  GroupTally tally() {
    int owners = (int) members.stream().filter(Member::holdsPartitions).count();
    return team.meter.tally(
        team.store == null
            ? new GroupTally.Levels(owners, 0, false, team.meter.sinceCommit(), 0, null)
            : team.store.database().levels(owners));
  }

  void dismissAll() {
    team.order = team.order.halted();
    List.copyOf(members).forEach(member -> dismiss(member, false));
  }

  /** After this, nothing more of the group's lands in the database. */
  void close(long deadline) throws InterruptedException {
    for (Member member : leaving) {
      if (!member.awaitGone(deadline) && team.store != null) {
        team.store.database().cutOff(Duration.ZERO);
      }
    }
    if (team.store != null) {
      team.store.database().close();
    }
  }
}

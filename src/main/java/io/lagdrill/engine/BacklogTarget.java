package io.lagdrill.engine;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Stops a backlog on its number: says when it is reached, and how many messages are left to send.
 */
record BacklogTarget(PhaseSchedule schedule, long until, boolean draining) {
  /** While consumers run, lag never stands still, so this much of the number is the number. */
  private static final double NEAR_ENOUGH = 0.99;

  static Optional<BacklogTarget> of(PhaseSchedule schedule) {
    return schedule.phase() instanceof Phase.Backlog backlog && backlog.until() != null
        ? Optional.of(
            new BacklogTarget(
                schedule,
                backlog.until().value(),
                backlog.consumers().activity() == ConsumerActivity.RUNNING))
        : Optional.empty();
  }

  boolean reached(TickSample sample) {
    return schedule.watchedGroups().stream()
        .map(name -> sample.group(name).lag())
        .anyMatch(lag -> lag != null && lag >= until * (draining ? NEAR_ENOUGH : 1));
  }

  /**
   * The count of sends in all at which the first group reaches the number. It errs low, by what was
   * in flight when lag was read, and the next tick makes that up. Empty while no lag is known.
   */
  OptionalLong quota(TickSample sample) {
    Map<String, Double> shares = schedule.shares();
    OptionalLong least = OptionalLong.empty();
    for (String name : schedule.watchedGroups()) {
      TickSample.GroupSample group = sample.group(name);
      double share = schedule.drill().shareOf(name, shares);
      if (group.lag() != null && share > 0) {
        double missing = until - group.lag() + (draining ? sample.perSecond(group.drained()) : 0);
        long quota = sample.load().settledBeforeLag() + (long) Math.ceil(missing / share - 1e-6);
        least = OptionalLong.of(Math.min(quota, least.orElse(quota)));
      }
    }
    return least;
  }
}

package io.lagdrill.engine;

import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Stops a backlog phase at its target lag. It decides when the target is reached and how many more
 * messages may be sent.
 *
 * @param until the target lag in messages
 */
record BacklogTarget(PhaseSchedule schedule, long until, Phase.ConsumersByGroup consumers) {
  /** While consumers run, lag keeps changing, so this fraction of the target counts as reached. */
  private static final double REACHED_FRACTION = 0.99;

  static Optional<BacklogTarget> of(PhaseSchedule schedule) {
    return schedule.phase() instanceof Phase.Backlog backlog && backlog.until() != null
        ? Optional.of(new BacklogTarget(schedule, backlog.until().value(), backlog.consumers()))
        : Optional.empty();
  }

  /** Returns whether a group whose lag can end the phase is draining during it. */
  boolean draining() {
    return schedule.watchedGroups().stream().anyMatch(name -> consumers.of(name).running());
  }

  boolean reached(TickSample sample) {
    return schedule.watchedGroups().stream()
        .anyMatch(name -> {
          Long lag = sample.group(name).lag();
          return lag != null
              && lag >= until * (consumers.of(name).running() ? REACHED_FRACTION : 1);
        });
  }

  /**
   * Returns the total count of sends at which the first group reaches the target, or empty while no
   * lag is known. For each group that is {@code settled sends + missing lag / share of the load}.
   * It is too low by the sends that were in flight when lag was read, and the next tick corrects
   * that.
   */
  OptionalLong quota(TickSample sample) {
    Map<String, Double> shares = schedule.shares();
    OptionalLong lowest = OptionalLong.empty();
    for (String name : schedule.watchedGroups()) {
      TickSample.GroupSample group = sample.group(name);
      double share = schedule.drill().shareOf(name, shares);
      if (group.lag() != null && share > 0) {
        double missing =
            until
                - group.lag()
                + (consumers.of(name).running() ? sample.perSecond(group.drained()) : 0);
        long quota = sample.load().settledBeforeLag() + (long) Math.ceil(missing / share - 1e-6);
        lowest = OptionalLong.of(Math.min(quota, lowest.orElse(quota)));
      }
    }
    return lowest;
  }
}

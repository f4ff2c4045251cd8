package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The progress or the result of a recovery phase.
 *
 * @param combined the throughput of all groups combined, until the first of them stepped down or
 *     caught up
 * @param degraded whether a guard stopped the load and made optional groups drain last
 * @param disturbedBy the pause, skip or resume that invalidated the recovery time, or null
 * @param scheduledMessages the messages that the drill file's rates called for, before any guard's
 *     cap
 */
public record RecoveryState(
    Map<String, GroupRecovery> groups,
    ThroughputWindow combined,
    boolean degraded,
    @Nullable String disturbedBy,
    double scheduledMessages) {

  public GroupRecovery group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  public boolean allCaughtUp() {
    return groups.values().stream().allMatch(GroupRecovery::caughtUp);
  }

  /**
   * Returns whether a group is optional and, after `degrade`, still waits for the required ones.
   */
  boolean waitsForRequiredGroups(Drill drill, String name) {
    return degraded
        && drill.group(name).optional()
        && groups.entrySet().stream()
            .anyMatch(
                other -> !drill.group(other.getKey()).optional() && !other.getValue().caughtUp());
  }

  RecoveryState degrade() {
    return new RecoveryState(groups, combined, true, disturbedBy, scheduledMessages);
  }

  RecoveryState disturb(String by) {
    return new RecoveryState(
        groups, combined, degraded, requireNonNullElse(disturbedBy, by), scheduledMessages);
  }
}

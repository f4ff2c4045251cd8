package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a recovery went, or is going.
 *
 * @param together all groups summed, until the first of them stepped down or caught up
 * @param degraded whether a guard stopped the load and put optional groups last
 * @param disturbedBy what made its time meaningless: a pause, a skip or a resume
 * @param due messages that the drill file's rates called for, whatever guards made of them
 */
public record RecoveryState(
    Map<String, GroupRecovery> groups,
    ThroughputWindow together,
    boolean degraded,
    @Nullable String disturbedBy,
    double due) {

  public GroupRecovery group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  public boolean allCaughtUp() {
    return groups.values().stream().allMatch(GroupRecovery::caughtUp);
  }

  /** Whether a group is an optional one that `degrade` still holds back. */
  boolean waits(Drill drill, String name) {
    return degraded
        && drill.group(name).optional()
        && groups.entrySet().stream()
            .anyMatch(
                other -> !drill.group(other.getKey()).optional() && !other.getValue().caughtUp());
  }

  RecoveryState degrade() {
    return new RecoveryState(groups, together, true, disturbedBy, due);
  }

  RecoveryState disturb(String by) {
    return new RecoveryState(groups, together, degraded, requireNonNullElse(disturbedBy, by), due);
  }
}

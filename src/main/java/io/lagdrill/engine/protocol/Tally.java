package io.lagdrill.engine.protocol;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a process has done since it started. The counts are cumulative, so a tally is safe to repeat
 * or to drop. Its few gauges describe the moment at which it was taken.
 *
 * @param cpu the fraction of its machine's processors that the process used recently
 * @param gc the fraction of recent time that it spent in garbage-collection pauses
 * @param failure why the process cannot continue, or null if it can
 */
public record Tally(
    LoadTally load,
    Map<String, GroupTally> groups,
    double cpu,
    double gc,
    double cpuSeconds,
    @Nullable String failure) {
  public static final Tally NONE = new Tally(LoadTally.NONE, Map.of(), 0, 0, 0, null);

  public static Tally sum(Collection<Tally> tallies) {
    return tallies.stream().reduce(NONE, Tally::plus);
  }

  public GroupTally group(String name) {
    return groups.getOrDefault(name, GroupTally.NONE);
  }

  /**
   * Returns the tally of a process that has ended, which keeps its counts and clears its gauges.
   */
  public Tally withoutGauges() {
    Map<String, GroupTally> counts = new LinkedHashMap<>();
    groups.forEach((name, group) -> counts.put(name, group.withoutGauges()));
    return new Tally(load.withoutGauges(), counts, 0, 0, cpuSeconds, null);
  }

  private Tally plus(Tally other) {
    Map<String, GroupTally> summed = new LinkedHashMap<>(groups);
    other.groups.forEach((name, group) -> summed.merge(name, group, GroupTally::plus));
    return new Tally(
        load.plus(other.load),
        summed,
        Math.max(cpu, other.cpu),
        Math.max(gc, other.gc),
        cpuSeconds + other.cpuSeconds,
        failure != null ? failure : other.failure);
  }
}

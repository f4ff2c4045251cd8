package io.lagdrill.engine.protocol;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a process has done since it started. Counts are cumulative, so a tally is safe to repeat or
 * drop; the few levels among them describe the moment it was taken.
 *
 * @param cpu the share of its machine's processors that it used lately
 * @param gc the share of time that it spent collecting garbage lately
 * @param failure why it cannot go on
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

  /** The counts of a process that is gone, without its levels. */
  public Tally retired() {
    Map<String, GroupTally> counts = new LinkedHashMap<>();
    groups.forEach((name, group) -> counts.put(name, group.retired()));
    return new Tally(load.retired(), counts, 0, 0, cpuSeconds, null);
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

package io.lagdrill.engine.protocol;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The whole desired state of load and drain. An order is safe to repeat or to drop, and an executor
 * that receives none for {@link #EXPIRY} halts.
 */
public record Order(LoadOrder load, Map<String, GroupOrder> groups) {
  public static final Duration EXPIRY = Duration.ofSeconds(10);

  public GroupOrder group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  public Order with(LoadOrder other) {
    return new Order(other, groups);
  }

  public Order with(String name, GroupOrder group) {
    Map<String, GroupOrder> changed = new LinkedHashMap<>(groups);
    changed.put(name, group);
    return new Order(load, changed);
  }

  /** Returns this order with no load and no drain. Paused consumers stay in their groups. */
  public Order halted() {
    Map<String, GroupOrder> paused = new LinkedHashMap<>();
    groups.forEach((name, group) -> paused.put(name, group.halted()));
    return new Order(load.halted(), paused);
  }
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The changes that an operator has made with `ctl`.
 *
 * @param pausedAt when the current pause began, or null if the drill is not paused
 * @param groups each group's current settings
 * @param changes every `ctl set` so far, oldest first
 */
public record OperatorOverrides(
    @Nullable Double pausedAt, Map<String, GroupSettings> groups, List<Change> changes) {

  /** One use of `ctl set`. */
  public record Change(double elapsed, String group, String text) {}

  static OperatorOverrides of(Drill drill) {
    Map<String, GroupSettings> groups = new LinkedHashMap<>();
    drill.groups().keySet().forEach(name -> groups.put(name, GroupSettings.of(drill, name)));
    return new OperatorOverrides(null, groups, List.of());
  }

  public boolean paused() {
    return pausedAt != null;
  }

  public GroupSettings group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  OperatorOverrides pausedSince(@Nullable Double elapsed) {
    return new OperatorOverrides(elapsed, groups, changes);
  }

  OperatorOverrides after(EngineCommand.Tune tune, double elapsed) {
    Map<String, GroupSettings> tuned = new LinkedHashMap<>(groups);
    tuned.put(tune.group(), tune.settings());
    List<Change> all = new ArrayList<>(changes);
    all.add(new Change(elapsed, tune.group(), tune.text()));
    return new OperatorOverrides(pausedAt, tuned, all);
  }
}

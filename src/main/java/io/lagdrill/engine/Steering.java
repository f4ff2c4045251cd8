package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What `ctl` has changed.
 *
 * @param pausedAt when the pause in force began
 * @param changes when a group was tuned
 */
public record Steering(
    @Nullable Double pausedAt, Map<String, Tuning> groups, List<Change> changes) {

  /** One `ctl set`. */
  public record Change(double elapsed, String group, String text) {}

  static Steering of(Drill drill) {
    Map<String, Tuning> groups = new LinkedHashMap<>();
    drill.groups().keySet().forEach(name -> groups.put(name, Tuning.of(drill, name)));
    return new Steering(null, groups, List.of());
  }

  public boolean paused() {
    return pausedAt != null;
  }

  public Tuning group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  Steering pausedSince(@Nullable Double elapsed) {
    return new Steering(elapsed, groups, changes);
  }

  Steering after(Command.Tune tune, double elapsed) {
    Map<String, Tuning> tuned = new LinkedHashMap<>(groups);
    tuned.put(tune.group(), tune.tuning());
    List<Change> all = new ArrayList<>(changes);
    all.add(new Change(elapsed, tune.group(), tune.text()));
    return new Steering(pausedAt, tuned, all);
  }
}

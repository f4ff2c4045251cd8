package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.OperatorOverrides;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/**
 * A stretch of a run through which `ctl set` left a group alone.
 *
 * @param change what began it
 * @param rate while the group was recovering; if it was not, while it ran
 */
public record TuningPeriod(double from, double to, String change, OptionalDouble rate) {
  /** None for a group that was never changed. */
  public static List<TuningPeriod> of(RunView view, String group) {
    List<OperatorOverrides.Change> changes = new ArrayList<>();
    view.state()
        .ifPresent(
            state ->
                state.steering().changes().stream()
                    .filter(change -> change.group().equals(group))
                    .forEach(changes::add));
    if (changes.isEmpty()) {
      return List.of();
    }
    changes.add(
        0,
        new OperatorOverrides.Change(view.phases().get(0).start(), group, "as in the drill file"));
    String column = Signal.DRAIN_RATE.key(group);
    List<TuningPeriod> stretches = new ArrayList<>();
    String pending = "";
    for (int i = 0; i < changes.size(); i++) {
      double from = changes.get(i).elapsed();
      double to = i + 1 < changes.size() ? changes.get(i + 1).elapsed() : view.elapsed();
      String change = pending + changes.get(i).text();
      SeriesSlice recovering = view.recovering(group).between(from, to);
      SeriesSlice rows =
          recovering.size() > 0 ? recovering : view.rows().between(from, to).above(column, 0);
      // Changes that came in one tick begin one stretch.
      pending = to == from && i + 1 < changes.size() ? change + ", " : "";
      if (pending.isEmpty()) {
        double begun = recovering.size() > 0 ? Math.max(from, rows.end() - rows.seconds()) : from;
        stretches.add(
            new TuningPeriod(
                begun, recovering.size() > 0 ? rows.end() : to, change, rows.rate(column)));
      }
    }
    return stretches;
  }
}

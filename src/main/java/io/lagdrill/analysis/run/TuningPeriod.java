package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.OperatorOverrides;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/**
 * A period in which `ctl set` did not change a group's settings.
 *
 * @param first whether the period began with the run, on the settings of the drill file
 * @param changes the changes that began the period, as the journal records them
 * @param rate the drain rate while the group was recovering, or while it ran if it was not
 */
public record TuningPeriod(
    double from, double to, boolean first, List<String> changes, OptionalDouble rate) {
  /** Splits the run at each change to a group. A group that was never changed has no periods. */
  public static List<TuningPeriod> of(RunView view, String group) {
    List<OperatorOverrides.Change> changes =
        view.state().stream()
            .flatMap(state -> state.overrides().changes().stream())
            .filter(change -> change.group().equals(group))
            .toList();
    if (changes.isEmpty()) {
      return List.of();
    }
    List<TuningPeriod> periods = new ArrayList<>();
    double from = view.phases().getFirst().start();
    List<String> applied = new ArrayList<>();
    for (OperatorOverrides.Change change : changes) {
      // Changes that arrive in the same tick begin one period.
      if (change.elapsed() != from) {
        periods.add(measure(view, group, from, change.elapsed(), periods.isEmpty(), applied));
        from = change.elapsed();
        applied.clear();
      }
      applied.add(change.text());
    }
    periods.add(measure(view, group, from, view.elapsed(), periods.isEmpty(), applied));
    return List.copyOf(periods);
  }

  private static TuningPeriod measure(
      RunView view, String group, double from, double to, boolean first, List<String> changes) {
    String column = Signal.DRAIN_RATE.key(group);
    SeriesSlice recovering = view.recovering(group).between(from, to);
    if (recovering.size() == 0) {
      OptionalDouble rate = view.rows().between(from, to).above(column, 0).rate(column);
      return new TuningPeriod(from, to, first, List.copyOf(changes), rate);
    }
    double start = Math.max(from, recovering.end() - recovering.seconds());
    return new TuningPeriod(
        start, recovering.end(), first, List.copyOf(changes), recovering.rate(column));
  }
}

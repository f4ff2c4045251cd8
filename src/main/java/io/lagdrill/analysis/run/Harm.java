package io.lagdrill.analysis.run;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What the recoveries did to everyone else: the canaries, the team's own signals, and the groups
 * that kept up while others fell behind.
 */
public record Harm(
    HarmPeriods periods, List<CanaryResult> canaries, List<Change> signals, List<Change> groups) {

  /** A running group has kept up if its lag is below this share of the largest. */
  private static final double MAX_KEPT_UP_LAG_SHARE = 0.2;

  /**
   * One signal before and during the recoveries.
   *
   * @param name the name of the team's signal, or of the group
   * @param before the median of its readings in the baseline
   * @param during the median of its readings in the recoveries
   */
  public record Change(
      String name,
      String signal,
      Dimension unit,
      OptionalDouble before,
      OptionalDouble during,
      OptionalDouble highest) {}

  static Harm of(RunView view) {
    HarmPeriods periods = HarmPeriods.of(view, view.phases());
    List<Change> signals = new ArrayList<>();
    view.drill()
        .metrics()
        .signals()
        .forEach((name, signal) ->
            signals.add(
                change(
                    view, name, name, signal.dimension(), periods.baseline(), periods.draining())));
    return new Harm(
        periods,
        CanaryResult.all(view, periods),
        signals,
        view.groups().stream().flatMap(group -> ofGroup(view, group, periods).stream()).toList());
  }

  /**
   * A group has no latency while nothing is sent, so the backlog stands in for an idle baseline.
   */
  private static Optional<Change> ofGroup(RunView view, String group, HarmPeriods periods) {
    List<HarmPeriods.Period> keptUp =
        view.drill().search().isPresent()
                && view.drill().keepsUp(SearchScope.of(view.drill()).backlog(), group)
            ? periods.draining()
            : view.recoveries(group).stream()
                .filter(one -> keptUp(view, one))
                .map(
                    one -> new HarmPeriods.Period(one.phaseState().start(), one.phaseState().end()))
                .toList();
    if (keptUp.isEmpty()) {
      return Optional.empty();
    }
    Signal signal = view.drill().group(group).isExternal() ? Signal.LAG_AGE : Signal.DRAIN_LATENCY;
    HarmPeriods.Period before =
        periods.kind() == HarmPeriods.Baseline.IDLE
            ? new HarmPeriods.Period(periods.baseline().to(), HarmPeriods.endOfFirstBacklog(view))
            : periods.baseline();
    return Optional.of(change(view, group, signal.key(group), signal.dimension(), before, keptUp));
  }

  /**
   * Returns whether a group ran during the backlog, and had no lag to speak of when another had.
   */
  private static boolean keptUp(RunView view, RecoveryResult recovery) {
    int index = recovery.phaseState().index();
    long largest =
        recovery.allGroups().groups().values().stream()
            .mapToLong(other -> requireNonNullElse(other.startLag(), 0L))
            .max()
            .orElse(0);
    return index > 0
        && view.drill().phases().get(index - 1) instanceof Phase.Backlog backlog
        && backlog.consumers().of(recovery.group()).running()
        && recovery.knownStartLag().orElse(Double.NaN) < MAX_KEPT_UP_LAG_SHARE * largest;
  }

  private static Change change(
      RunView view,
      String name,
      String signal,
      Dimension unit,
      HarmPeriods.Period before,
      List<HarmPeriods.Period> periods) {
    SeriesSlice rows = view.rows().withoutStalls();
    SeriesSlice during =
        rows.where(row ->
            periods.stream()
                .anyMatch(period -> period.covers(view.stored().series().elapsed(row))));
    return new Change(
        name,
        signal,
        unit,
        rows.between(before.from(), before.to()).median(signal),
        during.median(signal),
        during.max(signal));
  }

  public boolean isEmpty() {
    return canaries.isEmpty() && signals.isEmpty() && groups.isEmpty();
  }

  public Optional<CanaryResult> canary(String name) {
    return canaries.stream().filter(one -> one.name().equals(name)).findFirst();
  }
}

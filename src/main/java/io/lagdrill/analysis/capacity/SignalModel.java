package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.simulation.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.IntToDoubleFunction;

/**
 * A linear model of a guard's signal: a baseline, plus terms in proportion to load and drain.
 *
 * @param baseline the constant part, such as other clients' use of the database
 * @param perLoaded the amount that each message a second of load adds
 * @param perDrained the amount that each message a second drained by the groups in scope adds
 * @param spread the share by which that may differ in another run
 */
record SignalModel(
    String signal,
    Scope scope,
    double baseline,
    double perLoaded,
    double perDrained,
    double spread) {
  /** The groups whose drain affects a signal. */
  enum Scope {
    ALL,
    DATABASE,
    GROUP
  }

  /**
   * Fits a guard's signal to a run. Returns empty if the simulation computes that signal itself, or
   * if the run does not show that it rises with the drain.
   */
  static Optional<SignalModel> of(RunView view, Guard guard) {
    String signal = guard.when().signal();
    Signal known = Signal.named(signal).orElse(null);
    Scope scope =
        Signal.groupOf(signal).isPresent()
            ? Scope.GROUP
            : known != null && known.isDatabaseSignal() ? Scope.DATABASE : Scope.ALL;
    IntToDoubleFunction drain =
        row ->
            view.groups().stream()
                .filter(group -> inScope(view.drill(), signal, scope, group))
                .mapToDouble(group -> view.value(Signal.DRAIN_RATE.key(group), row))
                .sum();
    IntToDoubleFunction load = row -> view.value(Signal.LOAD_RATE.key(), row);
    SeriesSlice idle =
        view.outsideWarmUp()
            .where(row -> drain.applyAsDouble(row) == 0 && load.applyAsDouble(row) > 0);
    // Only the second half is used, because a slow counter still shows the phase before at first.
    idle = idle.skip(idle.size() / 2);
    double baseline = scope == Scope.ALL ? 0 : idle.median(signal).orElse(0);
    double perLoaded =
        scope == Scope.ALL
            ? SeriesSlice.percentile(
                    idle.known(row -> view.value(signal, row) / load.applyAsDouble(row)), 0.5)
                .orElse(0)
            : 0;
    SeriesSlice draining =
        view.during(List.of(Phase.Kind.RECOVERY.key())).where(row -> drain.applyAsDouble(row) > 0);
    boolean counted =
        Set.of(Dimension.RATE, Dimension.BYTE_RATE).contains(guard.when().threshold().dimension());
    boolean proportional = counted || known == Signal.BROKER_CPU || known == Signal.BROKER_IO_UTIL;
    if (!proportional) {
      // A non-linear signal is fitted only near its threshold, where its guard holds the rate.
      double line = guard.when().threshold().limit();
      draining =
          draining.above(signal, 0.8 * line).size() >= 3
              ? draining.above(signal, 0.8 * line)
              : draining.skip(draining.size());
    }
    OptionalDouble perDrained =
        SeriesSlice.percentile(
            draining.known(row ->
                (view.value(signal, row) - baseline - perLoaded * load.applyAsDouble(row))
                    / drain.applyAsDouble(row)),
            0.5);
    boolean simulated =
        known == Signal.LAG
            || known == Signal.LAG_GROWTH
            || known == Signal.DRAIN_RATE
            || known == Signal.LOAD_RATE;
    return simulated || !guard.when().firesAbove() || perDrained.orElse(0) <= 0
        ? Optional.empty()
        : Optional.of(
            new SignalModel(
                signal,
                scope,
                baseline,
                perLoaded,
                perDrained.getAsDouble(),
                new Spread(0, counted ? 0 : 1).share()));
  }

  private static boolean inScope(Drill drill, String signal, Scope scope, String group) {
    return switch (scope) {
      case ALL -> true;
      case DATABASE -> drill.group(group).writesToDatabase();
      case GROUP -> Signal.groupOf(signal).orElseThrow().equals(group);
    };
  }

  /** Predicts the signal. In the slow estimate, each drained message adds more to it. */
  double valueAt(SimulatedCluster.Flow flow, SpeedEstimate estimate) {
    double drain =
        switch (scope) {
          case ALL -> flow.drained();
          case DATABASE -> flow.database();
          case GROUP -> flow.drain().getOrDefault(Signal.groupOf(signal).orElseThrow(), 0.0);
        };
    return baseline + perLoaded * flow.load() + perDrained * drain / estimate.speedFactor(spread);
  }
}

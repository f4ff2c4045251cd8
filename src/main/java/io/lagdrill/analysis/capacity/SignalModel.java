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
 * How a guard's signal follows the traffic: a level at rest, and a part in proportion to the drain.
 *
 * @param rest others' use of a database, which does not change
 * @param perLoaded what each message a second of load adds
 * @param perDrained what each message a second of the drain that the signal feels adds
 */
record SignalModel(String signal, Feels feels, double rest, double perLoaded, double perDrained) {
  /** The drain that moves a signal. */
  enum Feels {
    ALL,
    DATABASE,
    GROUP
  }

  /** Empty for a signal that a simulation has itself, or that the run does not tie to the drain. */
  static Optional<SignalModel> of(RunView view, Guard guard) {
    String signal = guard.when().signal();
    Signal known = Signal.named(signal).orElse(null);
    Feels feels =
        Signal.groupOf(signal).isPresent()
            ? Feels.GROUP
            : known != null && known.ofDatabase() ? Feels.DATABASE : Feels.ALL;
    IntToDoubleFunction drain =
        row ->
            view.groups().stream()
                .filter(group -> feels(view.drill(), signal, feels, group))
                .mapToDouble(group -> view.value(Signal.DRAIN_RATE.key(group), row))
                .sum();
    IntToDoubleFunction load = row -> view.value(Signal.LOAD_RATE.key(), row);
    SeriesSlice idle =
        view.measured().where(row -> drain.applyAsDouble(row) == 0 && load.applyAsDouble(row) > 0);
    // The second half of them, when a counter that updates slowly has forgotten the phase before.
    idle = idle.skip(idle.size() / 2);
    double rest = feels == Feels.ALL ? 0 : idle.median(signal).orElse(0);
    double perLoaded =
        feels == Feels.ALL
            ? SeriesSlice.percentile(
                    idle.known(row -> view.value(signal, row) / load.applyAsDouble(row)), 0.5)
                .orElse(0)
            : 0;
    SeriesSlice draining =
        view.during(List.of(Phase.Kind.RECOVERY.key())).where(row -> drain.applyAsDouble(row) > 0);
    boolean proportional =
        known == Signal.BROKER_CPU
            || known == Signal.BROKER_IO_UTIL
            || Set.of(Dimension.RATE, Dimension.BYTE_RATE)
                .contains(guard.when().threshold().dimension());
    if (!proportional) {
      // Such a signal is only known at the rate where its guard came to rest.
      double line = guard.when().threshold().line();
      draining =
          draining.above(signal, 0.8 * line).size() >= 3
              ? draining.above(signal, 0.8 * line)
              : draining.skip(draining.size());
    }
    OptionalDouble perDrained =
        SeriesSlice.percentile(
            draining.known(
                row ->
                    (view.value(signal, row) - rest - perLoaded * load.applyAsDouble(row))
                        / drain.applyAsDouble(row)),
            0.5);
    boolean simulated =
        known == Signal.LAG
            || known == Signal.LAG_GROWTH
            || known == Signal.DRAIN_RATE
            || known == Signal.LOAD_RATE;
    return simulated || !guard.when().upper() || perDrained.orElse(0) <= 0
        ? Optional.empty()
        : Optional.of(new SignalModel(signal, feels, rest, perLoaded, perDrained.getAsDouble()));
  }

  private static boolean feels(Drill drill, String signal, Feels feels, String group) {
    return switch (feels) {
      case ALL -> true;
      case DATABASE -> drill.group(group).writesToDatabase();
      case GROUP -> Signal.groupOf(signal).orElseThrow().equals(group);
    };
  }

  /** With a speed over 1, each message costs that much less. */
  double under(SimulatedCluster.Flow flow, double speed) {
    double drain =
        switch (feels) {
          case ALL -> flow.drained();
          case DATABASE -> flow.database();
          case GROUP -> flow.drain().getOrDefault(Signal.groupOf(signal).orElseThrow(), 0.0);
        };
    return rest + perLoaded * flow.load() + perDrained * drain / speed;
  }
}

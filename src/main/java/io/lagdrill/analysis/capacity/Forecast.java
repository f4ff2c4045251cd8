package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Workload;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * The model's answer for one scenario.
 *
 * @param time the recovery time of the slowest group that the run measured
 */
public record Forecast(
    RecoveryModel model,
    ForecastScenario scenario,
    double budgetSeconds,
    Map<String, GroupForecast> groups,
    CapacityFigure time,
    Survival survival) {
  private static final double NOTABLE_SLOWDOWN = 0.01;

  /** Something that keeps a group below its fitted rate in a forecast. */
  public enum Brake {
    GUARD,
    STEPS,
    SLOWDOWN
  }

  /**
   * The answer for one group.
   *
   * @param meanRate the backlog and the traffic, divided by the time; NaN if there is no time
   * @param smallestDrill if the range is open, the smallest backlog whose drill would close it
   */
  public record GroupForecast(
      int consumers,
      double backlog,
      CapacityFigure time,
      double meanRate,
      Set<Brake> brakes,
      OptionalDouble smallestDrill) {}

  public static Forecast of(RecoveryModel model, ForecastScenario scenario, double budgetSeconds) {
    Map<String, GroupForecast> groups = new LinkedHashMap<>();
    model.view().groups().forEach(group -> groups.put(group, ofGroup(model, scenario, group)));
    return new Forecast(
        model,
        scenario,
        budgetSeconds,
        groups,
        model.recoveryTime(model.measuredGroups(), scenario),
        new SurvivalCheck(model, scenario, budgetSeconds).result());
  }

  private static GroupForecast ofGroup(
      RecoveryModel model, ForecastScenario scenario, String group) {
    int consumers = scenario.consumers().getOrDefault(group, model.view().consumers(group));
    double backlog = model.backlog(scenario, group);
    DrainFit fit = model.fit(group).orElse(null);
    if (fit == null) {
      return new GroupForecast(
          consumers,
          backlog,
          CapacityFigure.notMeasured(Dimension.SECONDS, model.whyNotMeasured(group)),
          Double.NaN,
          Set.of(),
          OptionalDouble.empty());
    }
    SimulatedRecovery expected = model.recovery(scenario, SpeedEstimate.EXPECTED, group);
    Set<Brake> brakes = EnumSet.noneOf(Brake.class);
    if (expected.throttled()) {
      brakes.add(Brake.GUARD);
    }
    if (expected.stepped()) {
      brakes.add(Brake.STEPS);
    }
    if (fit.curve().factor(0) > (1 + NOTABLE_SLOWDOWN) * fit.curve().factor(expected.drained())) {
      brakes.add(Brake.SLOWDOWN);
    }
    OptionalDouble smallestDrill =
        model.isOpen(scenario, group)
            ? OptionalDouble.of(
                model
                    .openEnd(group)
                    .orElseThrow()
                    .smallestDrill((double) fit.recovery().startLag(), expected.drained()))
            : OptionalDouble.empty();
    double meanRate =
        Double.isFinite(expected.seconds())
            ? backlog / expected.seconds() + model.inflow(scenario, group)
            : Double.NaN;
    return new GroupForecast(
        consumers,
        backlog,
        model.recoveryTime(List.of(group), scenario),
        meanRate,
        brakes,
        smallestDrill);
  }

  /** Returns the messages a second, of all topics, that arrive during the recovery. */
  public double traffic() {
    Workload workload = model.view().drill().workload();
    return workload.perSecond(scenario.rate(), workload.shares());
  }

  /** Returns the messages a second, of all topics, that built the backlog. */
  public double outageTraffic() {
    return ForecastScenario.outageTraffic(model.view().drill(), scenario.rate());
  }
}

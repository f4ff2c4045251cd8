package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Workload;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A hypothetical recovery for the model to simulate.
 *
 * @param backlog the lag of the group furthest behind
 * @param outage the outage that the backlog comes from. With one, each group is behind by its share
 *     of the traffic; without, the groups keep the proportions that they had in the drill.
 * @param rate the traffic that arrives during the recovery
 * @param taper whether the drill's taper and ramp come first
 * @param steps whether the drill's steps apply
 * @param consumers the consumer counts that replace the drill's, by group
 */
public record ForecastScenario(
    double backlog,
    @Nullable Duration outage,
    Rate rate,
    boolean taper,
    boolean steps,
    Map<String, Integer> consumers) {
  public static final Rate NORMAL_TRAFFIC = new Rate(1, Rate.Kind.SHARE);

  /** Returns the recovery from an outage of all consumers. The workload must have a normal rate. */
  public static ForecastScenario ofOutage(
      Drill drill, Duration outage, Rate rate, Map<String, Integer> consumers) {
    return new ForecastScenario(
        Seconds.of(outage) * outageTraffic(drill, rate) * largestShare(drill),
        outage,
        rate,
        false,
        true,
        consumers);
  }

  /**
   * Returns the messages a second that build a backlog. Producers that are held back for the
   * recovery were not held back before it.
   */
  static double outageTraffic(Drill drill, Rate rate) {
    Workload workload = drill.workload();
    return Math.max(workload.normalPerSecond(), workload.perSecond(rate, workload.shares()));
  }

  /** Returns the share of normal traffic that goes to the group with the most. */
  static double largestShare(Drill drill) {
    Map<String, Double> shares = drill.workload().shares();
    return drill.groups().keySet().stream()
        .mapToDouble(group -> drill.shareOf(group, shares))
        .max()
        .orElseThrow();
  }

  ForecastScenario withBacklog(double newBacklog) {
    return new ForecastScenario(newBacklog, outage, rate, taper, steps, consumers);
  }

  ForecastScenario withoutSteps() {
    return new ForecastScenario(backlog, outage, rate, taper, false, consumers);
  }
}

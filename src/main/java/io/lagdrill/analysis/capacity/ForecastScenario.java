package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Rate;
import java.util.Map;

/**
 * A hypothetical recovery for the model to simulate.
 *
 * @param backlog the lag of the group furthest behind; the others keep their proportions
 * @param rate the traffic that arrives during the recovery
 * @param taper whether the drill's taper and ramp come first
 * @param steps whether the drill's steps apply
 * @param consumers the consumer counts that replace the drill's, by group
 */
public record ForecastScenario(
    double backlog, Rate rate, boolean taper, boolean steps, Map<String, Integer> consumers) {

  ForecastScenario withBacklog(double newBacklog) {
    return new ForecastScenario(newBacklog, rate, taper, steps, consumers);
  }

  ForecastScenario withoutSteps() {
    return new ForecastScenario(backlog, rate, taper, false, consumers);
  }
}

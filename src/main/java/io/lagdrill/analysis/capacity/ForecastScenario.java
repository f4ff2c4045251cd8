package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Rate;
import java.util.Map;

/**
 * A recovery that did not happen.
 *
 * @param backlog the lag of the group furthest behind; the others keep their proportions
 * @param rate live traffic
 * @param taper whether the drill's taper and ramp come first
 * @param steps whether the drill's steps apply
 * @param consumers of the groups that have another number than in the drill
 */
public record ForecastScenario(
    double backlog, Rate rate, boolean taper, boolean steps, Map<String, Integer> consumers) {
  ForecastScenario of(double otherBacklog) {
    return new ForecastScenario(otherBacklog, rate, taper, steps, consumers);
  }
}

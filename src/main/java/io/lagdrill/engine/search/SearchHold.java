package io.lagdrill.engine.search;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Canary;
import io.lagdrill.engine.protocol.TickSample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has been measured so far while one rate is held.
 *
 * @param restValues the readings at the end of the last rest, by which an `abort` guard's signal is
 *     extrapolated
 * @param ticks the ticks of the last window, and one more, because a slow request may show a tick
 *     after the one in which it was due
 * @param overLimit each canary's requests over its limit, in all ticks
 * @param seconds the time for which the rate was really applied
 * @param measuredSeconds that time without its first tick, in which the rate was still changing
 * @param drained what each group drained in the measured time
 * @param rampedSeconds the time for which a guard's ramp kept the drain below the rate
 * @param checkpoints the server's count of checkpoints when the hold began, or null if it is
 *     unknown
 * @param checkpointAt when that count first rose, or null if it has not
 */
public record SearchHold(
    SearchPlanner.Trial trial,
    Map<String, Double> caps,
    double from,
    Map<String, Reading> restValues,
    List<TickSample> ticks,
    Map<String, Long> overLimit,
    double seconds,
    double measuredSeconds,
    Map<String, Long> drained,
    double rampedSeconds,
    @Nullable Double checkpoints,
    @Nullable Double checkpointAt)
    implements SearchState.Activity {

  /** How a tick counts. */
  enum Tick {
    /** The groups were free to drain at their caps. */
    APPLIED,
    /** A guard's ramp held a group below its cap. */
    RAMPED,
    /**
     * Something else got in the way, such as a rebalance, a missing reading or a stall of lagdrill.
     */
    DISTURBED
  }

  static SearchHold begin(
      SearchPlanner.Trial trial,
      Map<String, Double> caps,
      Map<String, Reading> restValues,
      TickSample sample) {
    return new SearchHold(
        trial,
        caps,
        sample.elapsed(),
        restValues,
        List.of(),
        Map.of(),
        0,
        0,
        Map.of(),
        0,
        sample.value(Gauge.POSTGRES_CHECKPOINTS.key()).orElse(null),
        null);
  }

  SearchHold after(TickSample sample, Tick tick, Map<String, Long> newOverLimit) {
    Map<String, Long> over = new LinkedHashMap<>(overLimit);
    newOverLimit.forEach((canary, count) -> over.merge(canary, count, Long::sum));
    List<TickSample> window =
        new ArrayList<>(
            ticks.subList(Math.max(0, ticks.size() - Canary.WINDOW_SECONDS), ticks.size()));
    window.add(sample);
    boolean measured = tick == Tick.APPLIED && seconds > 0;
    Map<String, Long> sums = new LinkedHashMap<>(drained);
    if (measured) {
      sample.groups().forEach((name, group) -> sums.merge(name, group.drained(), Long::sum));
    }
    boolean checkpointBegan =
        checkpointAt == null
            && checkpoints != null
            && sample.value(Gauge.POSTGRES_CHECKPOINTS.key()).orElse(0.0) > checkpoints;
    return new SearchHold(
        trial,
        caps,
        from,
        restValues,
        window,
        over,
        seconds + (tick == Tick.APPLIED ? sample.seconds() : 0),
        measuredSeconds + (measured ? sample.seconds() : 0),
        sums,
        rampedSeconds + (tick == Tick.RAMPED ? sample.seconds() : 0),
        checkpoints,
        checkpointBegan ? Double.valueOf(sample.elapsed()) : checkpointAt);
  }

  TickSample latest() {
    return ticks.getLast();
  }

  /** Sums a gauge over the {@link #ticks}. */
  long count(String gauge) {
    return Math.round(ticks.stream().mapToDouble(tick -> tick.value(gauge).orElse(0.0)).sum());
  }

  boolean lasted(double required) {
    return seconds + 0.5 >= required;
  }

  /** Returns whether a checkpoint began long enough ago for its writes to have shown. */
  boolean sawCheckpoint() {
    return checkpointAt != null && latest().elapsed() - checkpointAt + 0.5 >= Canary.WINDOW_SECONDS;
  }

  /** Ends the hold. One that broke in its first tick has only that tick to take its rates from. */
  SearchStep toStep(
      @Nullable String brokenBy,
      boolean sudden,
      Map<String, Double> slowRequests,
      SearchStep.@Nullable Ceiling ceiling) {
    Map<String, Double> rates = new LinkedHashMap<>();
    latest()
        .groups()
        .forEach((name, group) ->
            rates.put(
                name,
                measuredSeconds > 0
                    ? drained.getOrDefault(name, 0L) / measuredSeconds
                    : latest().perSecond(group.drained())));
    return new SearchStep(
        trial.kind(),
        trial.level(),
        from,
        latest().elapsed(),
        caps,
        rates,
        brokenBy,
        sudden,
        slowRequests,
        ceiling,
        sawCheckpoint());
  }
}

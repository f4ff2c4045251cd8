package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A feedback controller that adjusts rate caps so that a signal settles at a target just inside its
 * guard's threshold.
 *
 * <p>Each move multiplies every cap by {@code (target / signal) ^ gain}. With a gain of 1, that is
 * exact for a signal in proportion to the rate, and it converges when other clients supply a part
 * of the signal. The gain doubles while moves achieve little and halves when one overshoots, so
 * that a signal with a knee does not oscillate. No move is made until a reading covers only the
 * time since the last one, or the same error would be corrected twice.
 *
 * @param caps the caps in messages a second, for the load or for each group
 * @param movedAt when the last move was made
 * @param error {@code ln(target / signal)} at the last move
 * @param slackSeconds the seconds for which no cap has limited its flow
 */
public record ThrottleController(
    Map<String, Double> caps, double movedAt, double error, double gain, double slackSeconds) {
  /** The target lies this fraction inside the threshold. */
  private static final double TARGET_MARGIN = 0.05;

  /** A smaller error causes no move. */
  private static final double DEAD_BAND = 0.02;

  /** A cap counts as limiting when its flow uses at least this fraction of it. */
  private static final double BINDING_UTILIZATION = 0.85;

  private static final double RELEASE_AFTER_SECONDS = 5;
  static final double MIN_CAP = 1;

  /** Returns the value at which a guard keeps its signal. */
  static double target(Guard.Condition when) {
    double threshold = when.threshold().limit();
    return threshold + Math.abs(threshold) * (when.firesAbove() ? -TARGET_MARGIN : TARGET_MARGIN);
  }

  /** Creates a throttle that takes over from a ramp that has brought the signal to its target. */
  static ThrottleController from(RampLimiter ramp, double now) {
    return new ThrottleController(ramp.caps(), now, 0, 1, 0);
  }

  /** Creates the throttle of a guard that has just fired, with a first cut to the current rates. */
  static ThrottleController engage(
      Map<String, Double> rates, Guard.Condition when, Reading reading, double now) {
    double error = error(when, reading.value());
    double mean = rates.values().stream().mapToDouble(rate -> rate).average().orElse(0);
    Map<String, Double> caps = new LinkedHashMap<>();
    // A flow that happens to be idle now must not be starved for as long as the guard fires.
    rates.forEach((name, rate) -> caps.put(name, Math.max(rate, mean / 10)));
    return new ThrottleController(scaled(caps, Math.exp(error)), now, error, 1, 0);
  }

  /**
   * Returns the throttle after a tick, or empty once no cap has limited its flow for {@link
   * #RELEASE_AFTER_SECONDS}. No cap is raised above the ramp's.
   */
  Optional<ThrottleController> after(
      Map<String, Double> rates,
      Guard.Condition when,
      @Nullable Reading reading,
      TickSample sample,
      RampLimiter ramp) {
    double utilization = 0;
    for (Map.Entry<String, Double> cap : caps.entrySet()) {
      utilization = Math.max(utilization, rates.getOrDefault(cap.getKey(), 0.0) / cap.getValue());
    }
    boolean conditionHolds = reading != null && when.threshold().holds(reading.value());
    double newError = reading == null ? 0 : error(when, reading.value());

    double newSlack =
        utilization < BINDING_UTILIZATION && !conditionHolds ? slackSeconds + sample.seconds() : 0;
    if (newSlack >= RELEASE_AFTER_SECONDS) {
      return Optional.empty();
    }
    boolean fresh =
        reading != null && reading.from() >= movedAt - 0.25 && reading.to() > movedAt + 0.25;
    if (!fresh || Math.abs(newError) < DEAD_BAND || newSlack > 0) {
      return Optional.of(new ThrottleController(caps, movedAt, error, gain, newSlack));
    }
    double newGain = when.threshold().limit() > 0 ? nextGain(newError) : 1;
    double factor = Math.min(1.5, Math.max(0.25, Math.exp(newError * newGain)));
    // A cut starts from the actual rate, not from a cap far above it.
    double from =
        factor < 1 && utilization > 0 && utilization < BINDING_UTILIZATION ? utilization : 1;
    Map<String, Double> moved = scaled(caps, from * factor);
    moved.replaceAll((name, cap) ->
        Math.min(cap, Math.max(caps.getOrDefault(name, cap), ramp.caps().getOrDefault(name, cap))));
    return Optional.of(new ThrottleController(moved, sample.elapsed(), newError, newGain, 0));
  }

  boolean isLimiting() {
    return slackSeconds == 0;
  }

  double totalCap() {
    return caps.values().stream().mapToDouble(cap -> cap).sum();
  }

  /** Lowers the gain after an overshoot, and raises it after a move that achieved too little. */
  private double nextGain(double newError) {
    if (error == 0) {
      // The throttle took over from a ramp, so there is no earlier move to judge.
      return 1;
    }
    boolean improved = Math.abs(newError) < Math.abs(error) * 2 / 3;
    if (newError * error < 0) {
      return Math.max(0.125, Math.min(gain, 1) / (improved ? 1 : 2));
    }
    return improved
        ? Math.min(gain, Math.max(1, gain / 2))
        : Math.min(newError > 0 ? 16 : 2, gain * 2);
  }

  private static double error(Guard.Condition when, double value) {
    double threshold = when.threshold().limit();
    if (threshold <= 0) {
      // A ratio to such a threshold means nothing, so the cap falls by 20% or rises by 5%.
      return Math.log(when.threshold().holds(value) ? 0.8 : 1.05);
    }
    double floored = Math.max(value, threshold / 100);
    double ratio = when.firesAbove() ? target(when) / floored : floored / target(when);
    return Math.log(Math.max(0.02, ratio));
  }

  private static Map<String, Double> scaled(Map<String, Double> caps, double factor) {
    Map<String, Double> scaled = new LinkedHashMap<>();
    caps.forEach((name, cap) -> scaled.put(name, Math.max(MIN_CAP, cap * factor)));
    return scaled;
  }
}

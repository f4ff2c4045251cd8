package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Steers rates so that a signal settles just inside its line.
 *
 * <p>Each move multiplies every cap by {@code (target / signal) ^ gain}. With a gain of 1 that is
 * exact for a signal in proportion to the rate, and converges when others supply a part of it. The
 * gain doubles while moves achieve little and halves when one overshoots, so that a signal with a
 * knee does not saw. No move is made until a reading covers only the time since the last one.
 *
 * @param caps messages a second, for the load or for each group
 * @param error the logarithm of target over signal at the last move
 * @param slack seconds for which no cap has bound
 */
public record ThrottleController(
    Map<String, Double> caps, double movedAt, double error, double gain, double slack) {
  private static final double MARGIN = 0.05;
  private static final double DEAD_BAND = 0.02;
  private static final double BINDS_AT = 0.85;
  private static final double LETS_GO_AFTER = 5;
  static final double LOWEST_CAP = 1;

  /** The value at which a guard keeps its signal. */
  static double target(Guard.Condition when) {
    double line = when.threshold().line();
    return line + Math.abs(line) * (when.upper() ? -MARGIN : MARGIN);
  }

  /** Takes over from a ramp that has brought the signal to its target. */
  static ThrottleController from(RampLimiter ramp, double now) {
    return new ThrottleController(ramp.caps(), now, 0, 1, 0);
  }

  static ThrottleController engage(
      Map<String, Double> rates, Guard.Condition when, Reading reading, double now) {
    double error = error(when, reading.value());
    double mean = rates.values().stream().mapToDouble(rate -> rate).average().orElse(0);
    Map<String, Double> caps = new LinkedHashMap<>();
    // One that happens to be idle now must not be starved for as long as the guard fires.
    rates.forEach((name, rate) -> caps.put(name, Math.max(rate, mean / 10)));
    return new ThrottleController(scaled(caps, Math.exp(error)), now, error, 1, 0);
  }

  /** The throttle after a tick, or empty when it lets go. No cap is raised above the ramp's. */
  Optional<ThrottleController> after(
      Map<String, Double> rates,
      Guard.Condition when,
      @Nullable Reading reading,
      TickSample sample,
      RampLimiter ramp) {
    double used = 0;
    for (Map.Entry<String, Double> cap : caps.entrySet()) {
      used = Math.max(used, rates.getOrDefault(cap.getKey(), 0.0) / cap.getValue());
    }
    boolean over = reading != null && when.threshold().holds(reading.value());
    double now = reading == null ? 0 : error(when, reading.value());

    double idle = used < BINDS_AT && !over ? slack + sample.seconds() : 0;
    if (idle >= LETS_GO_AFTER) {
      return Optional.empty();
    }
    boolean fresh =
        reading != null && reading.from() >= movedAt - 0.25 && reading.to() > movedAt + 0.25;
    if (!fresh || Math.abs(now) < DEAD_BAND || idle > 0) {
      return Optional.of(new ThrottleController(caps, movedAt, error, gain, idle));
    }
    double newGain = when.threshold().line() > 0 ? gain(now) : 1;
    double factor = Math.min(1.5, Math.max(0.25, Math.exp(now * newGain)));
    // A cut starts from the rate that there is, not from a cap far above it.
    double from = factor < 1 && used > 0 && used < BINDS_AT ? used : 1;
    Map<String, Double> moved = scaled(caps, from * factor);
    moved.replaceAll(
        (name, cap) ->
            Math.min(
                cap, Math.max(caps.getOrDefault(name, cap), ramp.caps().getOrDefault(name, cap))));
    return Optional.of(new ThrottleController(moved, sample.elapsed(), now, newGain, 0));
  }

  boolean binds() {
    return slack == 0;
  }

  double total() {
    return caps.values().stream().mapToDouble(cap -> cap).sum();
  }

  private double gain(double now) {
    if (error == 0) {
      // It took over from a ramp, and has made no move yet that could have achieved too little.
      return 1;
    }
    boolean better = Math.abs(now) < Math.abs(error) * 2 / 3;
    if (now * error < 0) {
      return Math.max(0.125, Math.min(gain, 1) / (better ? 1 : 2));
    }
    return better ? Math.min(gain, Math.max(1, gain / 2)) : Math.min(now > 0 ? 16 : 2, gain * 2);
  }

  private static double error(Guard.Condition when, double value) {
    double line = when.threshold().line();
    if (line <= 0) {
      // No ratio says how far off such a signal is: cut briskly, rise gently.
      return Math.log(when.threshold().holds(value) ? 0.8 : 1.05);
    }
    double floored = Math.max(value, line / 100);
    double ratio = when.upper() ? target(when) / floored : floored / target(when);
    return Math.log(Math.max(0.02, ratio));
  }

  private static Map<String, Double> scaled(Map<String, Double> caps, double factor) {
    Map<String, Double> scaled = new LinkedHashMap<>();
    caps.forEach((name, cap) -> scaled.put(name, Math.max(LOWEST_CAP, cap * factor)));
    return scaled;
  }
}

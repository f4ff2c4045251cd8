package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a ceiling on the flows of a throttling guard, whether or not the guard fires. Like TCP slow
 * start, it lets a rate rise only as far as the readings have shown to be safe. This covers every
 * sudden start: a new phase, the end of a pause or a fault, a breaker that closes, and a guard that
 * stops firing. Cutting a rate is left to the {@link ThrottleController}.
 *
 * <p>After each tick, the ceiling is the highest of three values:
 *
 * <ul>
 *   <li>A floor. If lagdrill knows what its messages add to the signal, the floor is {@code target
 *       - what other clients add}, so no slow start is needed. Otherwise it is {@code start}.
 *   <li>The rate at which {@link SignalTrend} expects the signal to reach its target. This applies
 *       if lagdrill's contribution is not known exactly, or the readings disprove it.
 *   <li>{@code min(previous ceiling, HEADROOM * highest recent rate)}, so that a rate in use stays
 *       allowed and an unused allowance expires.
 * </ul>
 *
 * @param ceiling the limit on the sum of the rates, each times its weight in {@link ThrottledFlows}
 * @param caps each flow's part of the ceiling, in messages a second
 * @param startCeiling the ceiling after a stop, if lagdrill's contribution to the signal is unknown
 * @param stoppedAt when a fault or a breaker last brought the rate down, or null
 * @param atTarget whether the rate has reached what the readings allow
 */
public record RampLimiter(
    double ceiling,
    Map<String, Double> caps,
    double startCeiling,
    @Nullable Double stoppedAt,
    boolean atTarget,
    RateHistory history,
    SignalTrend trend) {
  /** The ceiling may stay this far above a recently reached rate without a new reading. */
  private static final double HEADROOM = 1.25;

  /** A reading that allows a rise allows at least this factor. With less room, the ramp is done. */
  private static final double MIN_STEP = 1.1;

  /**
   * The floor is only this fraction of the room below the target while a reading is missing, a
   * fault has just ended, or only a lower bound on the contribution is known.
   */
  private static final double CAUTIOUS_FRACTION = 0.1;

  /** The writes that a fault delayed all complete when it ends, on top of that second's rate. */
  private static final double SETTLING_SECONDS = 1.5;

  /** A signal below this fraction of the expected contribution disproves that expectation. */
  private static final double DISPROVED_FRACTION = 0.6;

  static RampLimiter initial(ThrottledFlows throttledFlows) {
    return new RampLimiter(
        0,
        Map.of(),
        throttledFlows.startRate(),
        null,
        false,
        RateHistory.EMPTY,
        SignalTrend.UNKNOWN);
  }

  RampLimiter after(ThrottledFlows throttledFlows, Guard.Condition when, TickSample sample) {
    double now = sample.elapsed();
    double rate = throttledFlows.weightedRate();
    Reading reading = sample.readings().get(when.signal());
    boolean readingMissing = sample.missing().contains(when.signal());
    boolean atRest =
        (throttledFlows.halted() || throttledFlows.disrupted())
            && rate <= history.highestRecent() / 2;
    RateHistory nextHistory =
        history.plus(
            new RateHistory.Tick(now - sample.seconds(), now, rate),
            atRest && history.highestRecent() > 0,
            reading);
    SignalTrend nextTrend =
        reading == null ? trend : trend.after(reading, nextHistory, atRest, when);
    Double disruptedAt = atRest && throttledFlows.disrupted() ? Double.valueOf(now) : stoppedAt;
    double nextStart = startCeiling;
    double extrapolatedRate = 0;
    double provenRate = 0;
    if (reading != null) {
      SignalTrend.Point point = SignalTrend.point(reading, nextHistory, when);
      provenRate = point.rate();
      if (when.threshold().holds(reading.value())) {
        // If a rate near the start rate already passes the threshold, the next start is slower.
        nextStart =
            provenRate > 0 && provenRate <= 2 * startCeiling
                ? Math.min(startCeiling, provenRate / 4)
                : startCeiling;
      } else if (throttledFlows.contribution() != ThrottledFlows.Contribution.KNOWN
          || point.value() < DISPROVED_FRACTION * provenRate) {
        extrapolatedRate = nextTrend.rateAtTarget(point, when);
      }
    } else if (!readingMissing
        && throttledFlows.contribution() != ThrottledFlows.Contribution.KNOWN) {
      // A signal with nothing to measure, such as latency without load, does not limit the rate.
      extrapolatedRate = SignalTrend.MAX_STEP * rate;
    }
    boolean settling = disruptedAt != null && now - disruptedAt < SETTLING_SECONDS;
    double room = Math.max(0, ThrottleController.target(when) - nextTrend.others());
    double floor =
        switch (throttledFlows.contribution()) {
          case KNOWN -> readingMissing || settling ? CAUTIOUS_FRACTION * room : room;
          case AT_LEAST -> CAUTIOUS_FRACTION * room;
          case UNKNOWN -> Math.max(ThrottleController.MIN_CAP, nextStart);
        };
    boolean reachedTarget =
        reading != null
            && provenRate >= 0.85 * rate
            && Math.max(floor, extrapolatedRate) < MIN_STEP * provenRate
            && (throttledFlows.contribution() == ThrottledFlows.Contribution.KNOWN
                || !pastTarget(reading, when));
    double nextCeiling =
        Math.max(
            Math.max(
                floor,
                extrapolatedRate > 0 ? Math.max(extrapolatedRate, MIN_STEP * provenRate) : 0),
            Math.min(ceiling, HEADROOM * nextHistory.highestRecent()));
    return new RampLimiter(
        nextCeiling,
        throttledFlows.capsUnder(nextCeiling),
        nextStart,
        disruptedAt,
        reachedTarget,
        nextHistory,
        nextTrend);
  }

  /**
   * Returns whether the signal is more than halfway from its target to its threshold. A throttle
   * that took over there would cut the rate although the guard's condition does not hold.
   */
  private static boolean pastTarget(Reading reading, Guard.Condition when) {
    double halfway = (ThrottleController.target(when) + when.threshold().limit()) / 2;
    return when.threshold().comparison().holds(reading.value(), halfway);
  }
}

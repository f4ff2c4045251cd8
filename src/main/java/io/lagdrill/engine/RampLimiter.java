package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ceiling that a throttling guard keeps on what it steers, whether it fires or not. A rate can
 * then rise only as far as a reading has shown room for, whatever lets it go: a new phase, the end
 * of a pause or a fault, a breaker that closes, or the guard itself.
 *
 * <p>Where lagdrill knows what its messages add to the signal, the ceiling is the guard's target
 * less what others add. Otherwise it starts low, and each reading raises it by {@link SignalTrend}.
 * A ramp never cuts a rate; that is for the {@link ThrottleController}, once the guard fires.
 *
 * @param ceiling on the rates together, each times its weight in {@link ThrottledFlows}
 * @param caps the ceiling's parts, in messages a second
 * @param start the ceiling after a stop, if lagdrill's share of the signal is unknown
 * @param stoppedAt when a fault or a breaker last brought the rate down
 * @param atTarget whether the rate has reached what the readings allow
 */
public record RampLimiter(
    double ceiling,
    Map<String, Double> caps,
    double start,
    @Nullable Double stoppedAt,
    boolean atTarget,
    RateHistory history,
    SignalTrend trend) {
  /** A rate that has been reached lately may be exceeded by this much without a new reading. */
  private static final double HEADROOM = 1.25;

  private static final double SMALLEST_STEP = 1.1;

  /** The part of the room with which a known share starts, while something about it is in doubt. */
  private static final double CAUTIOUS = 0.1;

  /** The writes that a fault held up all land when it ends, on top of that second's rate. */
  private static final double SETTLING_SECONDS = 1.5;

  /** A signal that stays under this part of the known share shows that share to be wrong. */
  private static final double DISPROVED = 0.6;

  static RampLimiter atRest(ThrottledFlows throttledFlows) {
    return new RampLimiter(
        0,
        Map.of(),
        throttledFlows.slowRate(),
        null,
        false,
        RateHistory.EMPTY,
        SignalTrend.UNKNOWN);
  }

  RampLimiter after(ThrottledFlows throttledFlows, Guard.Condition when, TickSample sample) {
    double now = sample.elapsed();
    double rate = throttledFlows.weighted();
    Reading reading = sample.readings().get(when.signal());
    boolean awaited = sample.unread().contains(when.signal());
    boolean atRest =
        (throttledFlows.halted() || throttledFlows.upset()) && rate <= history.highestRecent() / 2;
    RateHistory rates =
        history.plus(
            new RateHistory.Tick(now - sample.seconds(), now, rate),
            atRest && history.highestRecent() > 0,
            reading);
    SignalTrend learnt = reading == null ? trend : trend.after(reading, rates, atRest, when);
    Double upsetAt = atRest && throttledFlows.upset() ? Double.valueOf(now) : stoppedAt;
    double slow = start;
    double shown = 0;
    double proven = 0;
    if (reading != null) {
      SignalTrend.Point seen = SignalTrend.point(reading, rates, when);
      proven = seen.rate();
      if (when.threshold().holds(reading.value())) {
        // A start that was too fast is not repeated after the next stop.
        slow = proven > 0 && proven <= 2 * start ? Math.min(start, proven / 4) : start;
      } else if (throttledFlows.share() != ThrottledFlows.Share.KNOWN
          || seen.value() < DISPROVED * proven) {
        shown = learnt.allows(seen, when);
      }
    } else if (!awaited && throttledFlows.share() != ThrottledFlows.Share.KNOWN) {
      // A signal that has nothing to measure, such as the latency of no load, holds nothing back.
      shown = SignalTrend.LARGEST_STEP * rate;
    }
    boolean settling = upsetAt != null && now - upsetAt < SETTLING_SECONDS;
    double room = Math.max(0, ThrottleController.target(when) - learnt.others());
    double least =
        switch (throttledFlows.share()) {
          case KNOWN -> awaited || settling ? CAUTIOUS * room : room;
          case AT_LEAST -> CAUTIOUS * room;
          case UNKNOWN -> Math.max(ThrottleController.LOWEST_CAP, slow);
        };
    boolean arrived =
        reading != null
            && proven >= 0.85 * rate
            && Math.max(least, shown) < SMALLEST_STEP * proven
            && (throttledFlows.share() == ThrottledFlows.Share.KNOWN || !pastTarget(reading, when));
    double next =
        Math.max(
            Math.max(least, shown > 0 ? Math.max(shown, SMALLEST_STEP * proven) : 0),
            Math.min(ceiling, HEADROOM * rates.highestRecent()));
    return new RampLimiter(
        next, throttledFlows.capsUnder(next), slow, upsetAt, arrived, rates, learnt);
  }

  /** A throttle that took over there would cut the rate, although the guard has not fired. */
  private static boolean pastTarget(Reading reading, Guard.Condition when) {
    double halfway = (ThrottleController.target(when) + when.threshold().line()) / 2;
    return when.threshold().comparison().holds(reading.value(), halfway);
  }
}

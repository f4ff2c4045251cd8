package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Advances one guard by a tick, and derives the caps that it sets.
 *
 * <p>A guard fires once its condition has held for its {@code for} time. A throttling guard also
 * fires, without passing its threshold, when its ramp has brought the signal to the target and
 * limits the rate. A guard whose signal is stale is called blind: unless it only warns, it halts
 * what it protects and eventually aborts the drill.
 */
record GuardEvaluator(Drill drill, Guard guard) {
  /** A guard or disk protection aborts the drill after this many seconds of a stale signal. */
  static final double BLIND_TIMEOUT_SECONDS = 60;

  /**
   * `hold_load` is released once the signal has been this fraction inside the threshold for {@link
   * #HOLD_RELEASE_SECONDS}, so that it does not flap.
   */
  private static final double HOLD_MARGIN = 0.1;

  private static final double HOLD_RELEASE_SECONDS = 5;
  private static final double TICK_JITTER_SECONDS = 0.1;

  /**
   * Returns the guard's state after a tick.
   *
   * @param mayFire false if the sample should only update the guard's ramp
   */
  GuardState after(
      GuardState previous,
      boolean mayFire,
      EngineState before,
      TickSample sample,
      EventCollector timeline) {
    if (guard.then() != Guard.Action.THROTTLE_LOAD && guard.then() != Guard.Action.THROTTLE_DRAIN) {
      return mayFire
          ? evaluateCondition(previous, null, before, sample, timeline)
          : GuardState.IDLE;
    }
    ThrottledFlows throttledFlows = ThrottledFlows.of(drill, guard, before, sample);
    RampLimiter previousRamp =
        requireNonNullElseGet(previous.ramp(), () -> RampLimiter.initial(throttledFlows));
    RampLimiter ramp = previousRamp.after(throttledFlows, guard.when(), sample);
    if (!mayFire) {
      return GuardState.IDLE.with(ramp);
    }
    GuardState next =
        evaluateCondition(previous.with(ramp), throttledFlows, before, sample, timeline);
    if (next.firing() || !ramp.atTarget() || !throttledFlows.limitedBy(previousRamp.caps())) {
      return next;
    }
    GuardState fired =
        new GuardState(null, null, true, ThrottleController.from(ramp, sample.elapsed()), ramp);
    timeline.add(
        TimelineEvent.Type.GUARD,
        "%s: %s has risen to %s (%s)"
            .formatted(
                describeEffect(fired),
                guard.when().signal(),
                guard
                    .when()
                    .threshold()
                    .dimension()
                    .format(sample.value(guard.when().signal()).orElseThrow()),
                guard.when().text()));
    return fired;
  }

  /** Returns whether this guard must be evaluated before a run or a resume sends anything. */
  boolean appliesBeforeStart(TickSample sample) {
    return sample.stale().contains(guard.when().signal())
        || (guard.then() == Guard.Action.ABORT && guard.when().firesAbove());
  }

  private GuardState evaluateCondition(
      GuardState previous,
      @Nullable ThrottledFlows throttledFlows,
      EngineState before,
      TickSample sample,
      EventCollector timeline) {
    Guard.Condition when = guard.when();
    if (sample.stale().contains(when.signal())) {
      if (!previous.blind()) {
        timeline.add(
            TimelineEvent.Type.GUARD,
            "no reading of %s: the guard on it is blind%s"
                .formatted(
                    when.signal(),
                    guard.then() == Guard.Action.WARN ? "" : " and stops what it protects"));
      }
      return new GuardState(
          previous.since(),
          requireNonNullElse(previous.blindSince(), sample.elapsed()),
          previous.firing(),
          previous.throttle(),
          previous.ramp());
    }
    if (previous.blind()) {
      timeline.add(TimelineEvent.Type.GUARD, when.signal() + " has a reading again");
    }
    Reading reading = sample.readings().get(when.signal());
    Double since = previous.since();
    if (reading != null) {
      since =
          when.threshold().holds(reading.value())
              ? requireNonNullElse(since, sample.elapsed())
              : null;
    }
    if (previous.firing()) {
      GuardState next = whileFiring(previous, since, reading, throttledFlows, sample);
      if (!next.firing()) {
        timeline.add(
            TimelineEvent.Type.GUARD,
            "the guard on %s stops firing%s"
                .formatted(
                    when.text(),
                    reading == null
                        ? ""
                        : ": the signal is "
                            + when.threshold().dimension().format(reading.value())));
      }
      return next;
    }
    if (reading == null
        || since == null
        || sample.elapsed() - since < Seconds.of(guard.holdDuration()) - TICK_JITTER_SECONDS) {
      return new GuardState(since, null, false, null, previous.ramp());
    }
    GuardState fired =
        new GuardState(
            since, null, true, engage(reading, throttledFlows, before, sample), previous.ramp());
    if (guard.then() != Guard.Action.ABORT) {
      timeline.add(
          TimelineEvent.Type.GUARD, describeEffect(fired) + ": " + describeReading(reading));
    }
    return fired;
  }

  /** Returns the reason for which this guard aborts the drill, if it does. */
  Optional<String> abortReason(GuardState guardState, TickSample sample) {
    Double blindSince = guardState.blindSince();
    if (blindSince != null) {
      return guard.then() != Guard.Action.WARN
              && sample.elapsed() - blindSince >= BLIND_TIMEOUT_SECONDS - TICK_JITTER_SECONDS
          ? Optional.of("the guard on " + guard.when().text() + " has had no reading for a minute")
          : Optional.empty();
    }
    return guardState.firing() && guard.then() == Guard.Action.ABORT
        ? Optional.ofNullable(sample.readings().get(guard.when().signal()))
            .map(this::describeReading)
        : Optional.empty();
  }

  double loadCap(GuardState guardState) {
    return switch (guard.then()) {
      case WARN, THROTTLE_DRAIN -> Double.POSITIVE_INFINITY;
      case HOLD_LOAD, THROTTLE_LOAD, DEGRADE, ABORT -> cap(guardState, ThrottledFlows.LOAD);
    };
  }

  double drainCap(GuardState guardState, String group) {
    boolean acts =
        guard.then() == Guard.Action.THROTTLE_DRAIN || guard.then() == Guard.Action.ABORT;
    return acts && ThrottledFlows.appliesTo(drill, guard, group)
        ? cap(guardState, group)
        : Double.POSITIVE_INFINITY;
  }

  private static double cap(GuardState guardState, String key) {
    if (guardState.blind()) {
      return 0;
    }
    ThrottleController throttle = guardState.throttle();
    return throttle == null
        ? Double.POSITIVE_INFINITY
        : throttle.caps().getOrDefault(key, Double.POSITIVE_INFINITY);
  }

  private @Nullable ThrottleController engage(
      Reading reading,
      @Nullable ThrottledFlows throttledFlows,
      EngineState before,
      TickSample sample) {
    return switch (guard.then()) {
      case THROTTLE_LOAD, THROTTLE_DRAIN ->
          ThrottleController.engage(
              requireNonNull(throttledFlows).rates(), guard.when(), reading, sample.elapsed());
      case HOLD_LOAD -> {
        double ordered = before.order().load().perSecond();
        double held =
            Double.isFinite(ordered) ? ordered : sample.perSecond(sample.load().acknowledged());
        yield hold(Map.of(ThrottledFlows.LOAD, held), 0);
      }
      case WARN, DEGRADE, ABORT -> null;
    };
  }

  private static ThrottleController hold(Map<String, Double> caps, double clearSeconds) {
    return new ThrottleController(caps, 0, 0, 0, clearSeconds);
  }

  private GuardState whileFiring(
      GuardState previous,
      @Nullable Double since,
      @Nullable Reading reading,
      @Nullable ThrottledFlows throttledFlows,
      TickSample sample) {
    ThrottleController throttle = previous.throttle();
    if (throttle == null) {
      return new GuardState(since, null, since != null, null, null);
    }
    ThrottleController next;
    if (guard.then() == Guard.Action.HOLD_LOAD) {
      double clearSeconds =
          reading != null && clearOfThreshold(reading.value())
              ? throttle.slackSeconds() + sample.seconds()
              : 0;
      next =
          clearSeconds >= HOLD_RELEASE_SECONDS - TICK_JITTER_SECONDS
              ? null
              : hold(throttle.caps(), clearSeconds);
    } else {
      next =
          throttle
              .after(
                  requireNonNull(throttledFlows).rates(),
                  guard.when(),
                  reading,
                  sample,
                  requireNonNull(previous.ramp()))
              .orElse(null);
    }
    return new GuardState(since, null, next != null, next, previous.ramp());
  }

  private boolean clearOfThreshold(double value) {
    double threshold = guard.when().threshold().limit();
    double margin = Math.abs(threshold) * HOLD_MARGIN;
    return guard.when().firesAbove() ? value <= threshold - margin : value >= threshold + margin;
  }

  private String describeEffect(GuardState fired) {
    ThrottleController throttle = fired.throttle();
    String cap = HumanFormat.rate(throttle == null ? 0 : throttle.totalCap());
    return switch (guard.then()) {
      case WARN, ABORT -> "warning";
      case HOLD_LOAD -> "load held at " + cap;
      case THROTTLE_LOAD -> "load capped at " + cap;
      case THROTTLE_DRAIN -> "drain capped at " + cap;
      case DEGRADE -> "degraded, so the load stops and optional groups drain last";
    };
  }

  private String describeReading(Reading reading) {
    Guard.Condition when = guard.when();
    Dimension dimension = when.threshold().dimension();
    return "%s is %s, %s %s%s (%s)"
        .formatted(
            when.signal(),
            dimension.format(reading.value()),
            when.firesAbove() ? "over" : "under",
            dimension.format(when.threshold().limit()),
            guard.holdDuration().isZero()
                ? ""
                : " for " + HumanFormat.duration(guard.holdDuration()),
            when.text());
  }
}

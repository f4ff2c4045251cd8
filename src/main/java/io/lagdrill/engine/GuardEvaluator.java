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

/** One tick of one guard: when it fires, what it caps, and when it lets go. */
record GuardEvaluator(Drill drill, Guard guard) {
  /** Seconds without a reading after which a guard, or disk protection, aborts the drill. */
  static final double BLIND_LIMIT = 60;

  private static final double HOLD_MARGIN = 0.1;
  private static final double HOLD_FOR = 5;
  private static final double TICK_JITTER = 0.1;

  /**
   * The guard after a tick.
   *
   * @param mayFire false if only its ramp is to take the sample in
   */
  GuardState after(
      GuardState was,
      boolean mayFire,
      EngineState before,
      TickSample sample,
      EventCollector timeline) {
    if (guard.then() != Guard.Action.THROTTLE_LOAD && guard.then() != Guard.Action.THROTTLE_DRAIN) {
      return mayFire ? judged(was, null, before, sample, timeline) : GuardState.QUIET;
    }
    ThrottledFlows throttledFlows = ThrottledFlows.of(drill, guard, before, sample);
    RampLimiter earlier =
        requireNonNullElseGet(was.ramp(), () -> RampLimiter.atRest(throttledFlows));
    RampLimiter ramp = earlier.after(throttledFlows, guard.when(), sample);
    if (!mayFire) {
      return GuardState.QUIET.with(ramp);
    }
    GuardState next = judged(was.with(ramp), throttledFlows, before, sample, timeline);
    if (next.firing() || !ramp.atTarget() || !throttledFlows.heldBy(earlier.caps())) {
      return next;
    }
    GuardState holding =
        new GuardState(null, null, true, ThrottleController.from(ramp, sample.elapsed()), ramp);
    timeline.add(
        TimelineEvent.Type.GUARD,
        "%s: %s has risen to %s (%s)"
            .formatted(
                effect(holding),
                guard.when().signal(),
                guard
                    .when()
                    .threshold()
                    .dimension()
                    .format(sample.value(guard.when().signal()).orElseThrow()),
                guard.when().text()));
    return holding;
  }

  /** Whether a drill that is about to begin, or to go on, must heed this guard at once. */
  boolean appliesAtRest(TickSample sample) {
    return sample.blind().contains(guard.when().signal())
        || (guard.then() == Guard.Action.ABORT && guard.when().upper());
  }

  private GuardState judged(
      GuardState was,
      @Nullable ThrottledFlows throttledFlows,
      EngineState before,
      TickSample sample,
      EventCollector timeline) {
    Guard.Condition when = guard.when();
    if (sample.blind().contains(when.signal())) {
      if (!was.blind()) {
        timeline.add(
            TimelineEvent.Type.GUARD,
            "no reading of %s: the guard on it is blind%s"
                .formatted(
                    when.signal(),
                    guard.then() == Guard.Action.WARN ? "" : " and stops what it protects"));
      }
      return new GuardState(
          was.since(),
          requireNonNullElse(was.blindSince(), sample.elapsed()),
          was.firing(),
          was.throttle(),
          was.ramp());
    }
    if (was.blind()) {
      timeline.add(TimelineEvent.Type.GUARD, when.signal() + " is read again");
    }
    Reading reading = sample.readings().get(when.signal());
    Double since = was.since();
    if (reading != null) {
      since =
          when.threshold().holds(reading.value())
              ? requireNonNullElse(since, sample.elapsed())
              : null;
    }
    if (was.firing()) {
      GuardState next = whileFiring(was, since, reading, throttledFlows, sample);
      if (!next.firing()) {
        timeline.add(
            TimelineEvent.Type.GUARD,
            "the guard on %s lets go%s"
                .formatted(
                    when.text(),
                    reading == null
                        ? ""
                        : ": it is " + when.threshold().dimension().format(reading.value())));
      }
      return next;
    }
    if (reading == null
        || since == null
        || sample.elapsed() - since < Seconds.of(guard.held()) - TICK_JITTER) {
      return new GuardState(since, null, false, null, was.ramp());
    }
    GuardState fired =
        new GuardState(
            since, null, true, engage(reading, throttledFlows, before, sample), was.ramp());
    if (guard.then() != Guard.Action.ABORT) {
      timeline.add(TimelineEvent.Type.GUARD, effect(fired) + ": " + evidence(reading));
    }
    return fired;
  }

  /** Why this guard ends the drill, if it does. */
  Optional<String> abort(GuardState guardState, TickSample sample) {
    Double blindSince = guardState.blindSince();
    if (blindSince != null) {
      return guard.then() != Guard.Action.WARN
              && sample.elapsed() - blindSince >= BLIND_LIMIT - TICK_JITTER
          ? Optional.of("the guard on " + guard.when().text() + " has had no reading for a minute")
          : Optional.empty();
    }
    return guardState.firing() && guard.then() == Guard.Action.ABORT
        ? Optional.ofNullable(sample.readings().get(guard.when().signal())).map(this::evidence)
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
    return acts && ThrottledFlows.slows(drill, guard, group)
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

  private static ThrottleController hold(Map<String, Double> caps, double inside) {
    return new ThrottleController(caps, 0, 0, 0, inside);
  }

  private GuardState whileFiring(
      GuardState was,
      @Nullable Double since,
      @Nullable Reading reading,
      @Nullable ThrottledFlows throttledFlows,
      TickSample sample) {
    ThrottleController throttle = was.throttle();
    if (throttle == null) {
      return new GuardState(since, null, since != null, null, null);
    }
    ThrottleController next;
    if (guard.then() == Guard.Action.HOLD_LOAD) {
      double inside =
          reading != null && wellInside(reading.value()) ? throttle.slack() + sample.seconds() : 0;
      next = inside >= HOLD_FOR - TICK_JITTER ? null : hold(throttle.caps(), inside);
    } else {
      next =
          throttle
              .after(
                  requireNonNull(throttledFlows).rates(),
                  guard.when(),
                  reading,
                  sample,
                  requireNonNull(was.ramp()))
              .orElse(null);
    }
    return new GuardState(since, null, next != null, next, was.ramp());
  }

  private boolean wellInside(double value) {
    double line = guard.when().threshold().line();
    double margin = Math.abs(line) * HOLD_MARGIN;
    return guard.when().upper() ? value <= line - margin : value >= line + margin;
  }

  private String effect(GuardState fired) {
    ThrottleController throttle = fired.throttle();
    String cap = HumanFormat.rate(throttle == null ? 0 : throttle.total());
    return switch (guard.then()) {
      case WARN, ABORT -> "warning";
      case HOLD_LOAD -> "load held at " + cap;
      case THROTTLE_LOAD -> "load capped at " + cap;
      case THROTTLE_DRAIN -> "drain capped at " + cap;
      case DEGRADE -> "degraded, with no load and optional groups last";
    };
  }

  private String evidence(Reading reading) {
    Guard.Condition when = guard.when();
    Dimension dimension = when.threshold().dimension();
    return "%s is %s, %s %s%s (%s)"
        .formatted(
            when.signal(),
            dimension.format(reading.value()),
            when.upper() ? "over" : "under",
            dimension.format(when.threshold().line()),
            guard.held().isZero() ? "" : " for " + HumanFormat.duration(guard.held()),
            when.text());
  }
}

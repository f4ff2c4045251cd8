package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Metrics;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One tick of one guard: when it fires, what it caps, and when it lets go. */
record Guarding(Drill drill, Guard guard) {
  /** The key of the load among a throttle's caps. */
  private static final String LOAD = "";

  private static final double BLIND_LIMIT = 60;
  private static final double HOLD_MARGIN = 0.1;
  private static final double HOLD_FOR = 5;
  private static final double TICK_JITTER = 0.1;

  Watch after(Watch was, State before, Sample sample, Timeline timeline) {
    Guard.Condition when = guard.when();
    if (sample.blind().contains(when.signal())) {
      if (!was.blind()) {
        timeline.add(
            Event.Type.GUARD,
            "no reading of %s: the guard on it is blind%s"
                .formatted(
                    when.signal(),
                    guard.then() == Guard.Action.WARN ? "" : " and stops what it protects"));
      }
      return new Watch(
          was.since(),
          requireNonNullElse(was.blindSince(), sample.elapsed()),
          was.firing(),
          was.throttle());
    }
    if (was.blind()) {
      timeline.add(Event.Type.GUARD, when.signal() + " is read again");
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
      Watch next = whileFiring(was, since, reading, before, sample);
      if (!next.firing()) {
        timeline.add(
            Event.Type.GUARD,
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
      return new Watch(since, null, false, null);
    }
    Watch fired = new Watch(since, null, true, engage(reading, before, sample));
    if (guard.then() != Guard.Action.ABORT) {
      timeline.add(Event.Type.GUARD, effect(fired) + ": " + evidence(reading));
    }
    return fired;
  }

  /** Why this guard ends the drill, if it does. */
  Optional<String> abort(Watch watch, Sample sample) {
    Double blindSince = watch.blindSince();
    if (blindSince != null) {
      return guard.then() != Guard.Action.WARN
              && sample.elapsed() - blindSince >= BLIND_LIMIT - TICK_JITTER
          ? Optional.of("the guard on " + guard.when().text() + " has had no reading for a minute")
          : Optional.empty();
    }
    return watch.firing() && guard.then() == Guard.Action.ABORT
        ? Optional.ofNullable(sample.readings().get(guard.when().signal())).map(this::evidence)
        : Optional.empty();
  }

  double loadCap(Watch watch) {
    return switch (guard.then()) {
      case WARN, THROTTLE_DRAIN -> Double.POSITIVE_INFINITY;
      case HOLD_LOAD, THROTTLE_LOAD, DEGRADE, ABORT -> cap(watch, LOAD);
    };
  }

  double drainCap(Watch watch, String group) {
    boolean acts =
        guard.then() == Guard.Action.THROTTLE_DRAIN || guard.then() == Guard.Action.ABORT;
    return acts && slows(group) ? cap(watch, group) : Double.POSITIVE_INFINITY;
  }

  private static double cap(Watch watch, String key) {
    if (watch.blind()) {
      return 0;
    }
    Throttle throttle = watch.throttle();
    return throttle == null
        ? Double.POSITIVE_INFINITY
        : throttle.caps().getOrDefault(key, Double.POSITIVE_INFINITY);
  }

  private boolean slows(String name) {
    String signal = guard.when().signal();
    Group group = drill.group(name);
    Metrics.OwnSignal own = drill.metrics().signals().get(signal);
    boolean ofDatabase =
        Signal.named(signal).map(Signal::ofDatabase).orElse(own != null && own.sql() != null);
    // A guard on one group's pool, latency or rate is about that group; one on its lag is not.
    boolean ofAnother =
        Signal.groupOf(signal).filter(picked -> !picked.equals(name)).isPresent()
            && Signal.named(signal).filter(named -> named.key().startsWith("lag")).isEmpty();
    return !group.isExternal() && !ofAnother && (!ofDatabase || group.writesToDatabase());
  }

  private @Nullable Throttle engage(Reading reading, State before, Sample sample) {
    return switch (guard.then()) {
      case THROTTLE_LOAD, THROTTLE_DRAIN ->
          Throttle.engage(rates(sample), guard.when(), reading, sample.elapsed());
      case HOLD_LOAD -> {
        double ordered = before.order().load().perSecond();
        double held =
            Double.isFinite(ordered) ? ordered : sample.perSecond(sample.load().acknowledged());
        yield hold(Map.of(LOAD, held), 0);
      }
      case WARN, DEGRADE, ABORT -> null;
    };
  }

  private static Throttle hold(Map<String, Double> caps, double inside) {
    return new Throttle(caps, 0, 0, 0, inside);
  }

  private Watch whileFiring(
      Watch was, @Nullable Double since, @Nullable Reading reading, State before, Sample sample) {
    Throttle throttle = was.throttle();
    if (throttle == null) {
      return new Watch(since, null, since != null, null);
    }
    Throttle next;
    if (guard.then() == Guard.Action.HOLD_LOAD) {
      double inside =
          reading != null && wellInside(reading.value()) ? throttle.slack() + sample.seconds() : 0;
      next = inside >= HOLD_FOR - TICK_JITTER ? null : hold(throttle.caps(), inside);
    } else {
      RecoveryRecord recovery = before.current().recovery();
      boolean stepped =
          guard.then() == Guard.Action.THROTTLE_DRAIN
              && recovery != null
              && throttle.caps().keySet().stream()
                  .anyMatch(name -> recovery.group(name).step().isPresent());
      next = throttle.after(rates(sample), guard.when(), reading, sample, stepped).orElse(null);
    }
    return new Watch(since, null, next != null, next);
  }

  private boolean wellInside(double value) {
    double line = guard.when().threshold().line();
    double margin = Math.abs(line) * HOLD_MARGIN;
    return guard.when().upper() ? value <= line - margin : value >= line + margin;
  }

  private Map<String, Double> rates(Sample sample) {
    if (guard.then() != Guard.Action.THROTTLE_DRAIN) {
      return Map.of(LOAD, sample.perSecond(sample.load().acknowledged()));
    }
    Map<String, Double> rates = new LinkedHashMap<>();
    drill.groups().keySet().stream()
        .filter(this::slows)
        .forEach(name -> rates.put(name, sample.perSecond(sample.group(name).drained())));
    return rates;
  }

  private String effect(Watch fired) {
    Throttle throttle = fired.throttle();
    String cap = Human.rate(throttle == null ? 0 : throttle.total());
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
            guard.held().isZero() ? "" : " for " + Human.duration(guard.held()),
            when.text());
  }
}

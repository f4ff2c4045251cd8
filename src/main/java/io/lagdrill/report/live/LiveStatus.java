package io.lagdrill.report.live;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GuardState;
import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.search.SearchHold;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchStep;
import io.lagdrill.engine.simulation.RemainingTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.StringJoiner;

/** The status of a run at one tick, in the terms that the live displays show. */
record LiveStatus(Drill drill, EngineState state, TickSample sample) {
  Phase phase() {
    return drill.phases().get(state.current().index());
  }

  OptionalDouble value(String key) {
    Reading reading = sample.readings().get(key);
    return reading == null ? OptionalDouble.empty() : OptionalDouble.of(reading.value());
  }

  String formatted(Signal signal) {
    return format(signal, value(signal.key()));
  }

  String formatted(Signal signal, String group) {
    return format(signal, value(signal.key(group)));
  }

  private static String format(Signal signal, OptionalDouble value) {
    return value.isPresent() ? signal.dimension().format(value.getAsDouble()) : "?";
  }

  /** Returns the completed share of the current phase, from 0 to 1. */
  double progress() {
    PhaseState phaseState = state.current();
    double lag = value(Signal.LAG.key()).orElse((double) phaseState.peakLag());
    double share = phaseState.clock() / PhaseSchedule.of(drill, phaseState).lengthSeconds();
    if (phase() instanceof Phase.Recovery) {
      share = 1 - lag / Math.max(1, phaseState.peakLag());
    } else if (phase() instanceof Phase.Backlog backlog && backlog.until() != null) {
      share =
          Math.max(
              share, RemainingTime.watched(backlog, sample, Signal.LAG) / backlog.until().value());
    }
    return Math.max(0, Math.min(1, share));
  }

  /** Describes the time left in the phase, or returns an empty string while that is unknown. */
  String eta() {
    if (state.overrides().paused()) {
      return "paused";
    }
    if (state.search() != null) {
      return searchActivity(state.search());
    }
    OptionalDouble left = new RemainingTime(drill, state, sample).seconds();
    if (left.isEmpty()) {
      return "";
    }
    double seconds = left.getAsDouble();
    if (Double.isInfinite(seconds)) {
      return "will not catch up in time at this rate";
    }
    boolean late =
        phase() instanceof Phase.Recovery recovery
            && state.current().clock() + seconds > Seconds.of(recovery.budget());
    return "ETA " + HumanFormat.seconds(Math.ceil(seconds)) + (late ? ", over budget" : "");
  }

  /** A search has no ETA, because its length depends on its answer. */
  private static String searchActivity(SearchState search) {
    if (search.activity() instanceof SearchHold hold) {
      return hold.trial().kind() == SearchStep.Kind.CONFIRM
          ? "confirming"
          : "step " + (search.steps().size() + 1);
    }
    return search.activity() instanceof SearchState.TopUp ? "topping up the backlog" : "resting";
  }

  /** Describes what limits a group, or says that it has caught up. */
  String describeGroup(String group) {
    GroupOrder order = state.order().group(group);
    RecoveryState recovery = state.current().recovery();
    if (order.activity() != ConsumerActivity.RUNNING) {
      return order.activity().name().toLowerCase(Locale.ROOT);
    }
    if (sample.group(group).breakerTripped()) {
      return "breaker open";
    }
    if (recovery != null && recovery.group(group).caughtUp()) {
      return "caught up";
    }
    StringJoiner parts = new StringJoiner(", ");
    if (recovery != null && phase() instanceof Phase.Recovery phase) {
      recovery
          .group(group)
          .step()
          .ifPresent(step ->
              parts.add(
                  "step %d at %s".formatted(step + 1, phase.steps().get(step).speed().text())));
    }
    if (!state.rampLimited().contains(group) && Double.isFinite(order.cap())) {
      parts.add("capped at " + HumanFormat.rate(order.cap()));
    } else if (Double.isFinite(order.cap()) && sample.group(group).waitedForCap()) {
      parts.add("allowed " + HumanFormat.rate(order.cap()) + " for now");
    }
    return parts.toString();
  }

  /** Describes each canary's latest latency, such as "checkout 3.1ms". */
  List<String> canaries() {
    return drill.canaries().keySet().stream()
        .map(name -> {
          OptionalDouble latency = value(Canary.signal(name));
          return name
              + " "
              + (latency.isPresent() ? HumanFormat.seconds(latency.getAsDouble()) : "?");
        })
        .toList();
  }

  /** Describes the guards that are firing, or are blind because their signal has no reading. */
  List<String> activeGuards() {
    List<String> active = new ArrayList<>();
    for (int index = 0; index < state.guards().size(); index++) {
      GuardState guardState = state.guards().get(index);
      Guard guard = drill.guards().get(index);
      if (guardState.firing() || guardState.blind()) {
        active.add(
            guard.when().text()
                + ": "
                + (guardState.blind() ? "blind" : guard.then().name().toLowerCase(Locale.ROOT)));
      }
    }
    return active;
  }
}

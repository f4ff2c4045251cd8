package io.lagdrill.engine.search;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Advances a search by a tick. It holds each rate until its readings are meaningful, stops the
 * steered groups as soon as a limit breaks, and tops the backlog up when it is too small for a
 * hold.
 *
 * @param ramped the groups whose cap came from a guard's ramp or from disk protection
 * @param events receives a line for the timeline
 */
public record SearchTracker(
    Phase.Search phase,
    SearchRates rates,
    SearchLimits limits,
    Set<String> ramped,
    Consumer<String> events) {

  private static final double REST_SECONDS = 2;
  private static final double MAX_BROKEN_REST_SECONDS = 60;
  private static final double MAX_RAMPED_SECONDS = 90;

  /** A group keeps up while its lag is within what arrives in this time and one commit interval. */
  private static final double KEPT_UP_SECONDS = 3;

  /**
   * With less backlog than lasts this long, some partitions are empty and the rate says nothing.
   */
  private static final double RESERVE_SECONDS = 2;

  /**
   * A top-up lasts this much longer than the hold that needs it, so that the next holds need none.
   */
  private static final double TOP_UP_SPARE_SECONDS = 20;

  /**
   * A confirmation waits for a checkpoint for this share of the budget, within the two bounds
   * below.
   */
  private static final double CHECKPOINT_BUDGET_SHARE = 0.1;

  private static final double MIN_CHECKPOINT_SECONDS = 40;
  private static final double MAX_CHECKPOINT_SECONDS = 360;

  public SearchState after(SearchState state) {
    if (state.activity() instanceof SearchHold hold) {
      return whileHolding(state, hold.after(sample(), classify(hold), limits.overLimit()));
    }
    if (state.activity() instanceof SearchState.TopUp topUp) {
      return hasLags(topUp.lags()) ? SearchState.resting(state.steps(), sample().elapsed()) : state;
    }
    return whileResting(state, (SearchState.Rest) state.activity());
  }

  private SearchState whileResting(SearchState state, SearchState.Rest rest) {

    Optional<String> behind =
        limits.drill().groups().keySet().stream().filter(this::isCatchingUpByItself).findFirst();
    if (behind.isPresent()) {
      if (sample().elapsed() - sample().seconds() - rest.from() < 0.5) {
        events.accept(
            behind.get() + " was to keep up and has fallen behind, so the search waits for it");
      }
      return state.doing(new SearchState.Rest(rest.from(), 0, 0));
    }
    Optional<String> exceeded = limits.exceeded();
    if (exceeded.isPresent()) {
      double broken =
          rest.brokenSeconds() + (limits.coverOnlyAfter(rest.from()) ? sample().seconds() : 0);
      return broken < MAX_BROKEN_REST_SECONDS
          ? state.doing(new SearchState.Rest(rest.from(), 0, broken))
          : next(
              state,
              new SearchStep(
                  SearchStep.Kind.REST,
                  0,
                  rest.from(),
                  sample().elapsed(),
                  Map.of(),
                  Map.of(),
                  exceeded.get(),
                  false,
                  Map.of(),
                  null,
                  false),
              Map.of());
    }
    double clear = rest.clearSeconds() + sample().seconds();
    return clear + 0.5 < REST_SECONDS
        ? state.doing(new SearchState.Rest(rest.from(), clear, rest.brokenSeconds()))
        : begin(state.steps(), sample().readings());
  }

  /**
   * The drain of such a group would be taken for harm that the steered groups cause, or for a part
   * of the answer.
   */
  private boolean isCatchingUpByItself(String name) {
    TickSample.GroupSample group = sample().group(name);
    Group.External external = limits.drill().group(name).external();
    double seconds =
        KEPT_UP_SECONDS + (external == null ? 0 : Seconds.of(external.commitInterval()));
    return !rates.steers(name)
        && requireNonNullElse(group.lag(), 0L)
            > seconds * Math.max(1, sample().perSecond(group.inflow()));
  }

  private SearchHold.Tick classify(SearchHold hold) {
    if (limits.readingMissing()
        || sample().value(Gauge.STALL.key()).isPresent()
        || sample().groups().values().stream().anyMatch(group -> !group.formed())
        || hold.caps().keySet().stream().anyMatch(group -> sample().group(group).lag() == null)) {
      return SearchHold.Tick.DISTURBED;
    }
    return hold.caps().keySet().stream().anyMatch(ramped::contains)
        ? SearchHold.Tick.RAMPED
        : SearchHold.Tick.APPLIED;
  }

  private SearchState whileHolding(SearchState state, SearchHold hold) {
    Optional<String> broken =
        limits
            .broken(hold)
            .or(() ->
                hold.rampedSeconds() < MAX_RAMPED_SECONDS
                    ? Optional.empty()
                    : limits.ramping(hold.caps()));
    if (broken.isPresent()) {
      SearchStep step = limits.toStep(hold, broken.get());
      events.accept(
          "%s breaks the limit of %s after %s"
              .formatted(describe(step), broken.get(), HumanFormat.wholeSeconds(step.seconds())));
      return next(state, step, Map.of());
    }
    boolean runsOut = lacksLags(rates.lagsFor(hold.caps(), RESERVE_SECONDS));
    if (isMeaningful(hold) && (runsOut || !awaitsCheckpoint(hold))) {
      SearchStep step = limits.toStep(hold, null);
      events.accept(
          "%s keeps every limit for %s%s"
              .formatted(
                  describe(step),
                  HumanFormat.wholeSeconds(step.seconds()),
                  step.saturated() ? ", and the consumers go no faster" : ""));
      return next(state, step, hold.restValues());
    }
    return runsOut
        ? topUp(
            state.steps(), hold.caps(), Math.max(hold.trial().kind().minSeconds, hold.seconds()))
        : state.doing(hold);
  }

  /**
   * A step that broke a limit may have been too short to reach its rate, so it goes by its caps.
   */
  private static String describe(SearchStep step) {
    if (step.kind() == SearchStep.Kind.CONTROL) {
      return "a stopped drain";
    }
    return HumanFormat.rate(step.passed() ? step.totalRate() : step.allowedRate());
  }

  private boolean isMeaningful(SearchHold hold) {
    return hold.lasted(hold.trial().kind().minSeconds)
        && limits.coverOnlyAfter(hold.from() + hold.rampedSeconds())
        && (hold.lasted(Canary.WINDOW_SECONDS)
            || (limits.clearlyKept(hold) && !limits.toStep(hold, null).saturated()));
  }

  private boolean awaitsCheckpoint(SearchHold hold) {
    double longest =
        Math.max(
            MIN_CHECKPOINT_SECONDS,
            Math.min(MAX_CHECKPOINT_SECONDS, CHECKPOINT_BUDGET_SHARE * Seconds.of(phase.budget())));
    return hold.trial().kind() == SearchStep.Kind.CONFIRM
        && limits.drill().writesToDatabase()
        && hold.checkpoints() != null
        && !hold.sawCheckpoint()
        && (hold.checkpointAt() != null || !hold.lasted(longest - Canary.WINDOW_SECONDS));
  }

  /** Adds a step, and then ends the search, rests after a break, or goes on to the next rate. */
  private SearchState next(SearchState state, SearchStep step, Map<String, Reading> restValues) {
    List<SearchStep> steps = Stream.concat(state.steps().stream(), Stream.of(step)).toList();
    SearchState resting = SearchState.resting(steps, sample().elapsed());
    if (SearchPlanner.next(rates.start(), steps) instanceof SearchResult result) {
      return new SearchState(steps, resting.activity(), result);
    }
    return step.passed() ? begin(steps, restValues) : resting;
  }

  private SearchState begin(List<SearchStep> steps, Map<String, Reading> restValues) {
    SearchPlanner.Trial trial = (SearchPlanner.Trial) SearchPlanner.next(rates.start(), steps);
    Map<String, Double> caps = rates.caps(trial.level(), steps);
    double seconds =
        trial.kind() == SearchStep.Kind.CONFIRM ? MIN_CHECKPOINT_SECONDS : trial.kind().minSeconds;
    return lacksLags(rates.lagsFor(caps, seconds + RESERVE_SECONDS))
        ? topUp(steps, caps, seconds)
        : new SearchState(steps, SearchHold.begin(trial, caps, restValues, sample()), null);
  }

  private SearchState topUp(List<SearchStep> steps, Map<String, Double> caps, double seconds) {
    Map<String, Double> lags =
        rates.lagsFor(
            caps,
            seconds
                + (seconds < MIN_CHECKPOINT_SECONDS ? TOP_UP_SPARE_SECONDS : RESERVE_SECONDS + 1));
    events.accept(
        "the backlog is too small for the next rate, so it is topped up to "
            + HumanFormat.count(Collections.max(lags.values())));
    return new SearchState(steps, new SearchState.TopUp(sample().elapsed(), lags), null);
  }

  private boolean hasLags(Map<String, Double> lags) {
    return lags.entrySet().stream()
        .allMatch(
            lag -> requireNonNullElse(sample().group(lag.getKey()).lag(), 0L) >= lag.getValue());
  }

  /** An unknown lag is no reason to send more. */
  private boolean lacksLags(Map<String, Double> lags) {
    return lags.entrySet().stream()
        .anyMatch(lag ->
            requireNonNullElse(sample().group(lag.getKey()).lag(), Long.MAX_VALUE)
                < lag.getValue());
  }

  private TickSample sample() {
    return limits.sample();
  }
}

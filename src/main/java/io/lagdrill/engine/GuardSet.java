package io.lagdrill.engine;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.search.SearchLimits;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The states of all guards during one phase. The load and each group take the lowest of their caps.
 */
record GuardSet(Drill drill, Phase phase, List<GuardState> states) {

  static List<GuardState> initialStates(Drill drill) {
    return Collections.nCopies(drill.guards().size(), GuardState.IDLE);
  }

  GuardSet after(EngineState before, TickSample sample, EventCollector timeline) {
    return new GuardSet(
        drill,
        phase,
        each((evaluator, guardState) ->
                evaluator.after(
                    guardState, evaluator.guard().watches(phase), before, sample, timeline))
            .toList());
  }

  /**
   * Returns the guards as they are before the first order of a run or a resume. The sample is taken
   * while nothing runs.
   */
  GuardSet started(EngineState before, TickSample sample, EventCollector timeline) {
    // A resume may have added or removed guards, so the earlier states do not even give their
    // number.
    GuardSet fresh = new GuardSet(drill, phase, initialStates(drill));
    return new GuardSet(
        drill,
        phase,
        fresh
            .each((evaluator, guardState) ->
                evaluator.after(
                    GuardState.IDLE,
                    evaluator.guard().watches(phase) && evaluator.appliesBeforeStart(sample),
                    before,
                    sample,
                    timeline))
            .toList());
  }

  /** Returns the guards for a new phase. Those that do not apply to it are reset. */
  GuardSet forPhase(Phase next) {
    return new GuardSet(
        drill,
        next,
        each((evaluator, guardState) ->
                evaluator.guard().watches(next) ? guardState : guardState.reset())
            .toList());
  }

  Optional<String> abortReason(TickSample sample) {
    return each((evaluator, guardState) -> evaluator.abortReason(guardState, sample))
        .flatMap(Optional::stream)
        .findFirst();
  }

  boolean shouldDegrade() {
    return each((evaluator, guardState) ->
            evaluator.guard().then() == Guard.Action.DEGRADE && guardState.firing())
        .anyMatch(fires -> fires);
  }

  double loadCap() {
    return each(GuardEvaluator::loadCap).reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  double drainCap(String group) {
    return each((evaluator, guardState) -> evaluator.drainCap(guardState, group))
        .reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  /** Returns the lowest cap that any ramp sets on a group, or on {@link ThrottledFlows#LOAD}. */
  double rampCap(String key) {
    return each((evaluator, guardState) ->
            guardState.ramp() != null && evaluator.guard().watches(phase)
                ? guardState.ramp().caps().getOrDefault(key, Double.POSITIVE_INFINITY)
                : Double.POSITIVE_INFINITY)
        .reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  /** Returns the status of each guard that sets a limit for a search. */
  List<SearchLimits.GuardStatus> limitsOf(SearchScope scope) {
    return each((evaluator, state) ->
            new SearchLimits.GuardStatus(
                evaluator.guard(),
                state.since(),
                state.firing(),
                state.ramp() == null ? Map.of() : state.ramp().caps()))
        .filter(status -> status.guard().watches(phase) && scope.isLimit(status.guard()))
        .toList();
  }

  Set<String> cappedGroups() {
    return drill.groups().keySet().stream()
        .filter(group -> Double.isFinite(drainCap(group)))
        .collect(toSet());
  }

  /** Returns whether a guard slows a group, by a cap that the group reaches or by being blind. */
  boolean holdsBack(String group) {
    return each((evaluator, guardState) ->
            Double.isFinite(evaluator.drainCap(guardState, group))
                && (guardState.blind()
                    || guardState.throttle() == null
                    || guardState.throttle().isLimiting()))
        .anyMatch(holds -> holds);
  }

  private <T> Stream<T> each(BiFunction<GuardEvaluator, GuardState, T> function) {
    return IntStream.range(0, states.size())
        .mapToObj(
            i -> function.apply(new GuardEvaluator(drill, drill.guards().get(i)), states.get(i)));
  }
}

package io.lagdrill.engine;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All guards together, in one phase: load and drain each take their lowest cap. */
record GuardSet(Drill drill, Phase phase, List<GuardState> watches) {

  static List<GuardState> quiet(Drill drill) {
    return Collections.nCopies(drill.guards().size(), GuardState.QUIET);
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

  /** As they stand before the first order of a run or a resume, from a sample taken at rest. */
  GuardSet started(EngineState before, TickSample sample, EventCollector timeline) {
    return new GuardSet(
        drill,
        phase,
        each((evaluator, guardState) ->
                evaluator.after(
                    GuardState.QUIET,
                    evaluator.guard().watches(phase) && evaluator.appliesAtRest(sample),
                    before,
                    sample,
                    timeline))
            .toList());
  }

  /** As a new phase finds them: those that do not watch it forget what they saw. */
  GuardSet in(Phase next) {
    return new GuardSet(
        drill,
        next,
        each((evaluator, guardState) ->
                evaluator.guard().watches(next) ? guardState : guardState.quiet())
            .toList());
  }

  Optional<String> abort(TickSample sample) {
    return each((evaluator, guardState) -> evaluator.abort(guardState, sample))
        .flatMap(Optional::stream)
        .findFirst();
  }

  boolean degrade() {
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

  /** The lowest cap that a ramp has on a group, or on {@link ThrottledFlows#LOAD}. */
  double rampCap(String key) {
    return each((evaluator, guardState) ->
            guardState.ramp() != null && evaluator.guard().watches(phase)
                ? guardState.ramp().caps().getOrDefault(key, Double.POSITIVE_INFINITY)
                : Double.POSITIVE_INFINITY)
        .reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  Set<String> cappedGroups() {
    return drill.groups().keySet().stream()
        .filter(group -> Double.isFinite(drainCap(group)))
        .collect(toSet());
  }

  /** Whether a cap that binds, or a blind guard, holds a group back. */
  boolean holdsBack(String group) {
    return each((evaluator, guardState) ->
            Double.isFinite(evaluator.drainCap(guardState, group))
                && (guardState.blind()
                    || guardState.throttle() == null
                    || guardState.throttle().binds()))
        .anyMatch(holds -> holds);
  }

  private <T> Stream<T> each(BiFunction<GuardEvaluator, GuardState, T> question) {
    return IntStream.range(0, watches.size())
        .mapToObj(
            i -> question.apply(new GuardEvaluator(drill, drill.guards().get(i)), watches.get(i)));
  }
}

package io.lagdrill.engine;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.protocol.Sample;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All guards together, in one phase: load and drain each take their lowest cap. */
record Guards(Drill drill, Phase phase, List<Watch> watches) {

  static List<Watch> quiet(Drill drill) {
    return Collections.nCopies(drill.guards().size(), Watch.QUIET);
  }

  Guards after(State before, Sample sample, Timeline timeline) {
    return new Guards(
        drill,
        phase,
        each((guarding, watch) ->
                guarding.after(watch, guarding.guard().watches(phase), before, sample, timeline))
            .toList());
  }

  /** As they stand before the first order of a run or a resume, from a sample taken at rest. */
  Guards started(State before, Sample sample, Timeline timeline) {
    return new Guards(
        drill,
        phase,
        each((guarding, watch) ->
                guarding.after(
                    Watch.QUIET,
                    guarding.guard().watches(phase) && guarding.appliesAtRest(sample),
                    before,
                    sample,
                    timeline))
            .toList());
  }

  /** As a new phase finds them: those that do not watch it forget what they saw. */
  Guards in(Phase next) {
    return new Guards(
        drill,
        next,
        each((guarding, watch) -> guarding.guard().watches(next) ? watch : watch.quiet()).toList());
  }

  Optional<String> abort(Sample sample) {
    return each((guarding, watch) -> guarding.abort(watch, sample))
        .flatMap(Optional::stream)
        .findFirst();
  }

  boolean degrade() {
    return each((guarding, watch) ->
            guarding.guard().then() == Guard.Action.DEGRADE && watch.firing())
        .anyMatch(fires -> fires);
  }

  double loadCap() {
    return each(Guarding::loadCap).reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  double drainCap(String group) {
    return each((guarding, watch) -> guarding.drainCap(watch, group))
        .reduce(Double.POSITIVE_INFINITY, Math::min);
  }

  /** The lowest cap that a ramp has on a group, or on {@link Steered#LOAD}. */
  double rampCap(String key) {
    return each((guarding, watch) ->
            watch.ramp() != null && guarding.guard().watches(phase)
                ? watch.ramp().caps().getOrDefault(key, Double.POSITIVE_INFINITY)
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
    return each((guarding, watch) ->
            Double.isFinite(guarding.drainCap(watch, group))
                && (watch.blind() || watch.throttle() == null || watch.throttle().binds()))
        .anyMatch(holds -> holds);
  }

  private <T> Stream<T> each(BiFunction<Guarding, Watch, T> question) {
    return IntStream.range(0, watches.size())
        .mapToObj(i -> question.apply(new Guarding(drill, drill.guards().get(i)), watches.get(i)));
  }
}

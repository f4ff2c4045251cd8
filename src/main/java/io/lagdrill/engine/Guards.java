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
                guarding.guard().watches(phase)
                    ? guarding.after(watch, before, sample, timeline)
                    : Watch.QUIET)
            .toList());
  }

  /** As a new phase finds them: those that do not watch it forget what they saw. */
  Guards in(Phase next) {
    return new Guards(
        drill,
        next,
        each((guarding, watch) -> guarding.guard().watches(next) ? watch : Watch.QUIET).toList());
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

package io.lagdrill.engine.search;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.LatencyCounts;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.protocol.TickSample;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges the canaries and the guards of a search at one tick.
 *
 * @param guards the guards that set limits for the search
 */
public record SearchLimits(Drill drill, List<GuardStatus> guards, TickSample sample) {
  /**
   * A guard counts as firing once its condition has held for half of its `for`, or for this long.
   */
  private static final double MAX_CONDITION_SECONDS = 3;

  /** A hold needs this many requests of each canary, unless it has lasted a whole window. */
  private static final int MIN_REQUESTS = 20;

  /** The signal of an `abort` guard is kept this share of its threshold away from it. */
  private static final double ABORT_MARGIN = 0.1;

  /**
   * The state of one guard.
   *
   * @param since when its condition began to hold, or null if it does not hold
   * @param rampCaps the caps that its ramp sets on the groups
   */
  public record GuardStatus(
      Guard guard, @Nullable Double since, boolean firing, Map<String, Double> rampCaps) {
    String signal() {
      return guard.when().signal();
    }
  }

  /**
   * Returns the limit that a hold has broken, if it has. A canary's breaks as soon as no window can
   * keep it.
   */
  Optional<String> broken(SearchHold hold) {
    return canariesWithLimit()
        .filter(name -> hold.count(Canary.overLimitGauge(name)) >= fewestThatBreak(name))
        .findFirst()
        .or(() ->
            firstGuard(status ->
                status.firing()
                    || (status.since() != null
                        && sample.elapsed() - status.since() + 0.1
                            >= Math.min(
                                MAX_CONDITION_SECONDS,
                                Seconds.of(status.guard().holdDuration()) / 2))));
  }

  private long fewestThatBreak(String canary) {
    return 1 + LatencyCounts.allowedAboveP99(drill.canary(canary).windowRequests());
  }

  /** Returns each canary's requests that passed its limit in this tick. */
  Map<String, Long> overLimit() {
    Map<String, Long> counts = new LinkedHashMap<>();
    canariesWithLimit()
        .forEach(name ->
            counts.put(name, sample.value(Canary.overLimitGauge(name)).orElse(0.0).longValue()));
    return counts;
  }

  /** Ends a hold at this tick. */
  SearchStep toStep(SearchHold hold, @Nullable String brokenBy) {
    Map<String, Double> slowRequests = new LinkedHashMap<>();
    hold.overLimit()
        .forEach((name, count) ->
            slowRequests.put(name, Math.min(1, (double) count / fewestThatBreak(name))));
    return hold.toStep(
        brokenBy,
        brokenBy != null && !gaveWarning(hold, brokenBy),
        slowRequests,
        brokenBy == null ? ceiling(hold).orElse(null) : null);
  }

  /** Returns whether a limit that broke in this tick had come close to breaking before it. */
  private boolean gaveWarning(SearchHold hold, String limit) {
    Canary canary = drill.canaries().get(limit);
    if (canary == null) {

      return guards.stream()
          .anyMatch(status ->
              status.guard().when().text().equals(limit)
                  && wasNear(
                      hold,
                      status.signal(),
                      status.guard().when().threshold().limit(),
                      status.guard().when().firesAbove()));
    }
    return sample.value(Canary.overLimitGauge(limit)).orElse(0.0) < fewestThatBreak(limit)
        || wasNear(hold, Canary.signal(limit), Seconds.of(requireNonNull(canary.limit())), true);
  }

  /**
   * Returns whether a signal was within a factor of two of its limit in the tick before this one.
   */
  private static boolean wasNear(SearchHold hold, String signal, double limit, boolean upper) {
    return hold.ticks().size() > 1
        && hold.ticks()
            .get(hold.ticks().size() - 2)
            .value(signal)
            .filter(value -> upper ? value > limit / 2 : value < 2 * limit)
            .isPresent();
  }

  /** Returns a limit that this tick alone is not clear of, if there is one. */
  Optional<String> exceeded() {
    return canariesWithLimit()
        .filter(name ->
            sample.value(Canary.overLimitGauge(name)).orElse(0.0)
                > LatencyCounts.allowedAboveP99(
                    sample.value(Canary.requestsGauge(name)).orElse(0.0).longValue()))
        .findFirst()
        .or(() -> firstGuard(status -> status.firing() || status.since() != null));
  }

  /** Returns whether a hold shows that the limits hold, without having to last a whole window. */
  boolean clearlyKept(SearchHold hold) {
    return firstGuard(status -> status.since() != null).isEmpty()
        && canariesWithLimit()
            .allMatch(name -> {
              long requests = hold.count(Canary.requestsGauge(name));
              return requests >= MIN_REQUESTS
                  && hold.count(Canary.overLimitGauge(name))
                      <= LatencyCounts.allowedAboveP99(requests) / 2;
            });
  }

  /**
   * Returns whether every reading shows only what happened after a time. A slow request takes its
   * limit to show.
   */
  boolean coverOnlyAfter(double elapsed) {
    return canariesWithLimit()
            .allMatch(name ->
                sample.elapsed() - elapsed > Seconds.of(requireNonNull(drill.canary(name).limit())))
        && guards.stream()
            .map(status -> sample.readings().get(status.signal()))
            .allMatch(reading -> reading == null || reading.from() >= elapsed - 0.25);
  }

  boolean readingMissing() {
    return firstGuard(status -> sample.missing().contains(status.signal())).isPresent();
  }

  /** Returns a guard whose ramp keeps a group below its cap, if there is one. */
  Optional<String> ramping(Map<String, Double> caps) {
    return firstGuard(status ->
        caps.entrySet().stream()
            .anyMatch(cap ->
                status.rampCaps().getOrDefault(cap.getKey(), Double.POSITIVE_INFINITY)
                    < cap.getValue()));
  }

  /**
   * Returns the lowest level at which an `abort` guard's signal would come close to its threshold,
   * if all that it has risen since the last rest is in proportion to the level.
   */
  private Optional<SearchStep.Ceiling> ceiling(SearchHold hold) {
    return guards.stream()
        .map(GuardStatus::guard)
        .filter(guard -> guard.then() == Guard.Action.ABORT)
        .flatMap(guard -> ceiling(guard.when(), hold).stream())
        .min(Comparator.comparingDouble(SearchStep.Ceiling::level));
  }

  private static Optional<SearchStep.Ceiling> ceiling(Guard.Condition when, SearchHold hold) {
    double sign = when.firesAbove() ? 1 : -1;
    Reading atRest = hold.restValues().get(when.signal());
    double base = atRest == null ? 0 : sign * atRest.value();
    double worst =
        hold.ticks().stream()
            .flatMap(tick -> tick.value(when.signal()).stream())
            .mapToDouble(value -> sign * value)
            .max()
            .orElse(base);
    double threshold = sign * when.threshold().limit();
    // Others may keep the signal near its threshold, and the search must still get some room.
    double target =
        Math.max(threshold - ABORT_MARGIN * Math.abs(threshold), (base + threshold) / 2);
    return worst <= base || target <= base
        ? Optional.empty()
        : Optional.of(
            new SearchStep.Ceiling(
                hold.trial().level() * (target - base) / (worst - base), when.text()));
  }

  private Stream<String> canariesWithLimit() {
    return drill.canaries().keySet().stream().filter(name -> drill.canary(name).limit() != null);
  }

  private Optional<String> firstGuard(Predicate<GuardStatus> test) {
    return guards.stream().filter(test).map(status -> status.guard().when().text()).findFirst();
  }
}

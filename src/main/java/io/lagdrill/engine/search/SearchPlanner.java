package io.lagdrill.engine.search;

import static java.util.Objects.requireNonNull;

import io.lagdrill.engine.search.SearchResult.Outcome;
import io.lagdrill.engine.search.SearchStep.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Chooses the next rate of a search from its steps so far, or ends it.
 *
 * <ol>
 *   <li>The level rises by {@link #GROWTH} until it is too high, or the consumers go no faster. A
 *       level is too high if it broke a limit, or if the {@link GradualLimit} says so.
 *   <li>The gap between the highest level that passed and the lowest that is too high is halved
 *       until it is within {@link #RESOLUTION}.
 *   <li>A level just over that gap is tried repeatedly. If it passes, the break no longer counts,
 *       and the search goes on above it. If chance could still explain it after the last repeat,
 *       the canaries must be quiet while nothing is drained.
 *   <li>A level just below the highest that passed is held for longer. Each time that this fails, a
 *       lower one is tried.
 * </ol>
 */
public final class SearchPlanner {
  /** With the rate limiter's bursts, no second is then over 1.5 times a rate that has passed. */
  static final double GROWTH = 1.3;

  private static final double RESOLUTION = 1.08;

  /**
   * The answer is this share of the highest level that passed, because that was held only briefly.
   */
  private static final double MARGIN = 0.97;

  /**
   * The repeats are at this multiple of the highest level that passed. That is clear of a limit
   * that lies within the gap, so they end quickly, and the answer is still over 85% of any level
   * below it.
   */
  private static final double REPEAT_FACTOR = 1.13;

  /** Each entry is the factor on the level after one more failed confirmation. */
  private static final double[] RETREATS = {0.95, 0.85, 0.8, 0.75};

  private static final double MAX_CHANCE = 0.0005;

  /** A stall seldom falls so early in a hold, so a break by then is put down to the rate. */
  private static final double IMMEDIATE_SECONDS = 2.5;

  private static final int MAX_REPEATS = 4;

  /**
   * Until the search has seen more, a limit is assumed to break by chance once in so many seconds.
   */
  private static final double ASSUMED_QUIET_SECONDS = 15;

  /** A sudden break is noise if a level this many times higher has passed since. */
  private static final double NOISE_DISTANCE = 1.25;

  private static final int MAX_NOISY_BREAKS = 3;
  private static final int MAX_BREAKS = 25;
  private static final int MAX_STEPS = 100;

  /** What a search does next. */
  public sealed interface Next permits Trial, SearchResult {}

  /** A level to hold. */
  public record Trial(Kind kind, double level) implements Next {}

  /** A level that is too high, and the canary or guard that shows it. */
  record Bound(double level, String limit) {
    static Bound of(SearchStep broken) {
      return new Bound(broken.level(), requireNonNull(broken.brokenBy()));
    }

    SearchResult result(Outcome outcome) {
      return new SearchResult(outcome, limit, level);
    }
  }

  private final double start;
  private final List<SearchStep> steps;

  /** These are the steps that look for the limit. */
  private final List<SearchStep> probes;

  private final Optional<Bound> gradualLimit;

  private SearchPlanner(double start, List<SearchStep> steps) {
    this.start = start;
    this.steps = steps;
    probes =
        steps.stream()
            .filter(step -> step.kind() != Kind.CONFIRM && step.kind() != Kind.CONTROL)
            .toList();
    gradualLimit = GradualLimit.of(probes);
  }

  /** Returns what follows some steps of a search that began at the level {@code start}. */
  public static Next next(double start, List<SearchStep> steps) {
    return steps.isEmpty() ? new Trial(Kind.RAISE, start) : new SearchPlanner(start, steps).next();
  }

  private Next next() {
    SearchStep last = steps.getLast();
    if (last.kind() == Kind.REST) {
      return new SearchResult(Outcome.BROKEN_AT_REST, last.brokenBy(), null);
    }
    if (noisyBreaks() >= MAX_NOISY_BREAKS
        || steps.size() >= MAX_STEPS
        || steps.stream().filter(step -> !step.passed()).count() >= MAX_BREAKS
        || (last.kind() == Kind.CONTROL && !GradualLimit.isQuiet(last))) {
      return noisy();
    }
    Bound high =
        Stream.concat(
                probes.stream()
                    .filter(step -> !step.passed() && !passedSince(step, 1))
                    .map(Bound::of),
                gradualLimit.stream())
            .min(Comparator.comparingDouble(Bound::level))
            .orElse(null);
    SearchStep low =
        probes.stream()
            .filter(step -> step.passed() && (high == null || step.level() < high.level()))
            .max(Comparator.comparingDouble(SearchStep::level))
            .orElse(null);
    if (high == null) {
      return raise(requireNonNull(low), last);
    }
    if (low == null) {
      return ruleOutChance(high.level())
          .or(this::control)
          .orElseGet(() ->
              probes.stream().anyMatch(SearchStep::passed)
                  ? noisy()
                  : high.result(Outcome.LOWEST_RATE_BREAKS));
    }
    return high.level() > RESOLUTION * low.level()
        ? new Trial(Kind.NARROW, Math.sqrt(low.level() * high.level()))
        : ruleOutChance(Math.max(high.level(), REPEAT_FACTOR * low.level()))
            .orElseGet(() -> confirm(MARGIN * low.level(), high.result(Outcome.ANSWERED)));
  }

  private Next raise(SearchStep low, SearchStep last) {
    SearchStep.Ceiling ceiling = low.ceiling();
    if (ceiling != null && ceiling.level() < RESOLUTION * low.level()) {
      return confirm(
          MARGIN * Math.min(low.level(), ceiling.level()),
          new SearchResult(
              Outcome.ANSWERED, ceiling.guard(), Math.max(low.level(), ceiling.level())));
    }
    // Consumers that only warmed up or stalled reach their caps during the longer hold.
    boolean spedUp =
        last.kind() == Kind.CONFIRM
            && last.passed()
            && last.level() == low.level()
            && !last.saturated();
    if (low.saturated() && !spedUp) {
      return confirm(low.level(), new SearchResult(Outcome.ANSWERED, null, null));
    }
    return new Trial(
        Kind.RAISE,
        Math.min(
            GROWTH * low.level(), ceiling == null ? Double.POSITIVE_INFINITY : ceiling.level()));
  }

  /** Returns the next trial that is needed to believe that a level is too high, if any is. */
  private Optional<Next> ruleOutChance(double level) {
    List<SearchStep> repeats =
        probes.stream()
            .filter(step -> step.kind() == Kind.REPEAT && step.level() == level)
            .toList();
    if (chance(repeats) < MAX_CHANCE) {
      return Optional.empty();
    }
    if (repeats.size() < MAX_REPEATS) {
      return Optional.of(new Trial(Kind.REPEAT, level));
    }
    return control();
  }

  /**
   * Returns how likely it is that some holds broke by chance. If limits break by chance at a rate
   * {@code r}, one does so within {@code t} seconds with a probability of at most {@code r * t}.
   */
  private double chance(List<SearchStep> holds) {
    double quietSeconds =
        ASSUMED_QUIET_SECONDS
            + probes.stream().filter(SearchStep::passed).mapToDouble(SearchStep::seconds).sum();
    double perSecond =
        (1 + probes.stream().filter(step -> !step.passed() && passedSince(step, 1)).count())
            / quietSeconds;
    return holds.stream()
        .mapToDouble(step -> step.passed() ? 1 : Math.min(1, perSecond * step.seconds()))
        .reduce(1, (one, other) -> one * other);
  }

  private Optional<Next> control() {
    return steps.stream().anyMatch(step -> step.kind() == Kind.CONTROL)
        ? Optional.empty()
        : Optional.of(new Trial(Kind.CONTROL, 0));
  }

  /** Returns the next confirmation, or the answer once one has passed. */
  private Next confirm(double level, SearchResult answer) {
    List<SearchStep> holds =
        steps.stream()
            .skip(steps.lastIndexOf(probes.getLast()))
            .filter(step -> step.kind() == Kind.CONFIRM)
            .toList();
    List<SearchStep> failed = holds.stream().takeWhile(step -> !step.passed()).toList();
    if (failed.isEmpty()) {
      return holds.isEmpty() ? new Trial(Kind.CONFIRM, Math.max(start, level)) : answer;
    }

    if (failed.size() == holds.size()) {
      return retreat(failed);
    }
    double passed = holds.get(failed.size()).level();
    return failed.stream()
        .filter(step -> step.level() > passed)
        .reduce((earlier, later) -> later)
        .map(step -> new SearchResult(Outcome.ANSWERED, step.brokenBy(), step.reachedLevel()))
        .orElse(answer);
  }

  /**
   * After stalls that came without warning, a much lower rate that passed would only have been
   * lucky.
   */
  private Next retreat(List<SearchStep> holds) {
    int failures = holds.size();
    SearchStep failed = holds.get(failures - 1);
    boolean immediate = holds.stream().allMatch(hold -> hold.seconds() < IMMEDIATE_SECONDS);
    if (failed.sudden() && (noisyBreaks() > 0 || (failures > 1 && !immediate))) {
      return noisyBreaks() + failures < MAX_NOISY_BREAKS
          ? new Trial(Kind.CONFIRM, failed.level())
          : noisy();
    }
    return failures > RETREATS.length || failed.level() <= start
        ? noisy()
        : new Trial(Kind.CONFIRM, Math.max(start, failed.reachedLevel() * RETREATS[failures - 1]));
  }

  /** Returns whether a later step passed at a level that is at least a multiple of a step's. */
  private boolean passedSince(SearchStep step, double multiple) {
    return probes.stream()
        .anyMatch(later ->
            later.passed()
                && later.from() > step.from()
                && later.level() >= multiple * step.level());
  }

  private long noisyBreaks() {
    return probes.stream()
        .filter(step -> step.sudden() && passedSince(step, NOISE_DISTANCE))
        .count();
  }

  private SearchResult noisy() {
    Optional<String> lastBroken =
        steps.stream()
            .flatMap(step -> Stream.ofNullable(step.brokenBy()))
            .reduce((earlier, later) -> later);
    return new SearchResult(
        Outcome.NOISY, lastBroken.or(() -> gradualLimit.map(Bound::limit)).orElse(null), null);
  }
}

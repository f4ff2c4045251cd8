package io.lagdrill.engine.search;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The progress or the result of a search for the safe rate.
 *
 * @param result how it ended, or null while it goes on
 */
public record SearchState(
    List<SearchStep> steps, Activity activity, @Nullable SearchResult result) {

  /**
   * What the search is doing. A hold follows a rest or a hold that passed, and a rest follows all
   * else.
   */
  public sealed interface Activity permits Rest, TopUp, SearchHold {}

  /**
   * The steered groups are paused until no limit is broken.
   *
   * @param clearSeconds for how long none has been
   * @param brokenSeconds for how long one has been, going by readings from after the rest began
   */
  public record Rest(double from, double clearSeconds, double brokenSeconds) implements Activity {}

  /**
   * The steered groups are paused, and the backlog's load runs until each has at least this lag.
   */
  public record TopUp(double from, Map<String, Double> lags) implements Activity {}

  /** Returns a search that rests from a time on, and then goes on from some steps. */
  public static SearchState resting(List<SearchStep> steps, double elapsed) {
    return new SearchState(steps, new Rest(elapsed, 0, 0), null);
  }

  /** Returns the cap of a steered group, which is 0 unless a rate is being held. */
  public double cap(String group) {
    return activity instanceof SearchHold hold && result == null
        ? hold.caps().getOrDefault(group, 0.0)
        : 0;
  }

  /** Returns the hold that confirmed the answer, if the search has one. */
  public Optional<SearchStep> confirmedStep() {
    return result == null || result.outcome() != SearchResult.Outcome.ANSWERED
        ? Optional.empty()
        : steps.stream().filter(SearchStep::passed).reduce((earlier, later) -> later);
  }

  SearchState doing(Activity next) {
    return new SearchState(steps, next, null);
  }
}

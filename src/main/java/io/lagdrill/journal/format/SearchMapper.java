package io.lagdrill.journal.format;

import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchStep;

/** Converts the state of a search to and from its stored form. */
final class SearchMapper {
  private static final EnumWords<SearchStep.Kind> KINDS =
      new EnumWords<>(
          "kind of step",
          SearchStep.Kind.values(),
          kind ->
              switch (kind) {
                case RAISE -> "RAISE";
                case NARROW -> "NARROW";
                case REPEAT -> "REPEAT";
                case CONFIRM -> "CONFIRM";
                case CONTROL -> "CONTROL";
                case REST -> "REST";
              });

  private static final EnumWords<SearchResult.Outcome> OUTCOMES =
      new EnumWords<>(
          "search outcome",
          SearchResult.Outcome.values(),
          outcome ->
              switch (outcome) {
                case ANSWERED -> "ANSWERED";
                case LOWEST_RATE_BREAKS -> "LOWEST_RATE_BREAKS";
                case BROKEN_AT_REST -> "BROKEN_AT_REST";
                case NOISY -> "NOISY";
              });

  private SearchMapper() {}

  static StoredSearch toStored(SearchState search) {
    SearchResult result = search.result();
    return new StoredSearch(
        search.steps().stream().map(SearchMapper::toStored).toList(),
        result == null
            ? null
            : new StoredSearch.Result(
                OUTCOMES.word(result.outcome()), result.limitedBy(), result.highLevel()));
  }

  private static StoredSearch.Step toStored(SearchStep step) {
    SearchStep.Ceiling ceiling = step.ceiling();
    return new StoredSearch.Step(
        KINDS.word(step.kind()),
        step.level(),
        step.from(),
        step.to(),
        step.caps(),
        step.rates(),
        step.brokenBy(),
        step.sudden(),
        step.slowRequests(),
        ceiling == null ? null : new StoredSearch.Ceiling(ceiling.level(), ceiling.guard()),
        step.checkpoint());
  }

  static SearchState fromStored(StoredSearch search, double elapsed) {
    StoredSearch.Result result = search.result();
    return new SearchState(
        search.steps().stream().map(SearchMapper::fromStored).toList(),
        new SearchState.Rest(elapsed, 0, 0),
        result == null
            ? null
            : new SearchResult(
                OUTCOMES.constant(result.outcome()), result.limitedBy(), result.highLevel()));
  }

  private static SearchStep fromStored(StoredSearch.Step step) {
    StoredSearch.Ceiling ceiling = step.ceiling();
    return new SearchStep(
        KINDS.constant(step.kind()),
        step.level(),
        step.from(),
        step.to(),
        step.caps(),
        step.rates(),
        step.brokenBy(),
        step.sudden(),
        step.slowRequests(),
        ceiling == null ? null : new SearchStep.Ceiling(ceiling.level(), ceiling.guard()),
        step.checkpoint());
  }
}

package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.capacity.SafeRate;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchStep;
import java.util.Optional;

/** Checks whether a search for the safe rate has an answer. */
record SearchChecker(RunView view) {
  private static final Check.Subject SUBJECT = new Check.SafeRateFound();

  /** Returns empty if the run is no search. */
  Optional<Check> check() {
    return view.drill()
        .search()
        .map(phase ->
            SafeRate.of(view)
                .map(answer ->
                    Check.of(
                        SUBJECT,
                        answer.rate(),
                        new CheckObservation.SafeRateAnswer(answer),
                        !answer.belowNormalTraffic()))
                .or(() -> view.search().flatMap(search -> withoutAnswer(phase, search)))
                .orElse(Check.undecided(SUBJECT, CheckObservation.Simple.SEARCH_UNFINISHED)));
  }

  private Optional<Check> withoutAnswer(Phase.Search phase, SearchState search) {
    SearchResult result = search.result();
    if (result == null) {
      return Optional.empty();
    }
    CheckObservation why =
        new CheckObservation.NoSafeRate(
            result,
            search.steps().stream()
                .filter(step -> step.kind() != SearchStep.Kind.CONTROL)
                .reduce((earlier, later) -> later)
                .orElseThrow(),
            result.isLimitedByCanary(view.drill()),
            phase.rate().value() > 0);
    boolean neverKept =
        result.outcome() == SearchResult.Outcome.LOWEST_RATE_BREAKS
            || (result.outcome() == SearchResult.Outcome.BROKEN_AT_REST
                && search.steps().stream().noneMatch(SearchStep::passed));
    return Optional.of(
        neverKept ? Check.of(SUBJECT, null, why, false) : Check.undecided(SUBJECT, why));
  }
}

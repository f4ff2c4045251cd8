package io.lagdrill.report.json;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.SafeRate;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.report.text.SafeRateText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The {@code safe_rate} of {@code report.json}. The components' names are its keys. Without an
 * answer the figures are null.
 */
record SafeRateJson(
    @Nullable Double rate,
    @Nullable Double low,
    OptionalDouble high,
    @Nullable String limitedBy,
    Map<String, GroupRateJson> groups,
    Map<String, Double> database,
    @Nullable Double recoverySeconds,
    @Nullable Double longestOutageSeconds,
    @Nullable Boolean checkpoint,
    @Nullable String settings,
    List<StepJson> steps) {

  record GroupRateJson(double rate, double perConsumer) {}

  record StepJson(
      double start, double seconds, double allowed, double rate, @Nullable String brokenBy) {}

  /** Returns null unless the run is a search. */
  static @Nullable SafeRateJson of(Analysis analysis) {
    RunView view = analysis.view();
    if (view.drill().search().isEmpty()) {
      return null;
    }
    List<StepJson> steps =
        view.search().stream()
            .flatMap(search -> search.steps().stream())
            .map(step ->
                new StepJson(
                    step.from(),
                    step.seconds(),
                    step.allowedRate(),
                    step.totalRate(),
                    step.brokenBy()))
            .toList();
    SafeRate answer = analysis.safeRate().orElse(null);
    if (answer == null) {
      return new SafeRateJson(
          null,
          null,
          OptionalDouble.empty(),
          view.search().map(SearchState::result).map(SearchResult::limitedBy).orElse(null),
          Map.of(),
          Map.of(),
          null,
          null,
          null,
          null,
          steps);
    }
    Map<String, GroupRateJson> groups = new LinkedHashMap<>();
    answer
        .groups()
        .forEach((name, group) ->
            groups.put(name, new GroupRateJson(group.rate(), group.perConsumer())));
    Map<String, Double> database = new LinkedHashMap<>();
    answer
        .database()
        .forEach((signal, rate) -> database.put(SafeRateText.capacityKey(signal), rate));
    return new SafeRateJson(
        answer.rate(),
        answer.rate(),
        answer.high(),
        answer.limitedBy(),
        groups,
        database,
        answer.recoverySeconds(),
        answer.longestOutage().map(SafeRate.Outage::seconds).orElse(null),
        answer.hold().checkpoint(),
        new SafeRateText(view, answer).settings(),
        steps);
  }
}

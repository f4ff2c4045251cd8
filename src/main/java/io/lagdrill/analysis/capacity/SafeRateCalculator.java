package io.lagdrill.analysis.capacity;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import io.lagdrill.engine.search.SearchRates;
import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchStep;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Works out the {@link SafeRate} from the hold that confirmed it. A cap sets the rate, so the times
 * are plain sums and need no fitted model.
 */
final class SafeRateCalculator {
  private static final List<Signal> DATABASE_RATES =
      List.of(Signal.DB_QPS, Signal.DB_TPS, Signal.DB_ROWS);

  /** For this long, the database's counters still show what came before the hold. */
  private static final int SETTLING_ROWS = 5;

  private static final double AT_MAX_RATE = 0.9;

  private final RunView view;
  private final SearchStep hold;
  private final Phase.Search phase;
  private final SearchRates rates;

  SafeRateCalculator(RunView view, SearchStep hold) {
    this.view = view;
    this.hold = hold;
    phase = view.drill().search().orElseThrow();
    rates = new SearchRates(SearchScope.of(view.drill()), phase);
  }

  SafeRate safeRate() {
    SearchResult result = requireNonNull(view.search().orElseThrow().result());
    SeriesSlice rows = view.rows().between(hold.from(), hold.to());
    Map<Signal, Double> database = new EnumMap<>(Signal.class);
    if (hold.caps().keySet().stream()
        .anyMatch(group -> view.drill().group(group).writesToDatabase())) {
      DATABASE_RATES.forEach(signal ->
          rows.skip(SETTLING_ROWS)
              .mean(signal.key())
              .ifPresent(mean -> database.put(signal, mean)));
    }
    Map<String, SafeRate.GroupRate> groups = new LinkedHashMap<>();
    view.groups()
        .forEach(group ->
            groups.put(
                group,
                new SafeRate.GroupRate(
                    hold.rate(group),
                    Math.min(view.consumers(group), view.drill().partitionsOf(group)),
                    hold.caps().containsKey(group),
                    hold.saturated(group),
                    hold.saturated(group)
                        && hold.rate(group)
                            > AT_MAX_RATE * view.settings(group).orElseThrow().maxRate(),
                    view.normalInflow(group))));
    double budget =
        Seconds.of(requireNonNullElse(view.drill().forecast().budget(), phase.budget()));
    Duration outage = view.drill().forecast().outage();
    return new SafeRate(
        hold,
        result.limitedBy(),
        result.isLimitedByCanary(view.drill()),
        high(result),
        groups,
        database,
        rows.mean(Signal.LOAD_RATE.key()),
        slowest(this::startLag),
        slowest(group -> startLag(group) / Math.max(0, hold.rate(group) - rates.live(group))),
        budget,
        longestOutage(budget),
        outage == null
            ? OptionalDouble.empty()
            : OptionalDouble.of(Seconds.of(outage) * recoveryPerOutageSecond()));
  }

  /** A group that could not reach its cap would have drained no more at a higher level. */
  private OptionalDouble high(SearchResult result) {
    Double level = result.highLevel();
    if (level == null) {
      return OptionalDouble.empty();
    }
    return OptionalDouble.of(
        hold.totalRate()
            + hold.caps().keySet().stream()
                .filter(group -> hold.saturated() || !hold.saturated(group))
                .mapToDouble(group -> Math.max(0, rates.part(group, level) - hold.rate(group)))
                .sum());
  }

  private double startLag(String group) {
    SeriesSlice before = view.rows().between(0, view.state().orElseThrow().current().start());
    return before.values(Signal.LAG.key(group)).reduce((earlier, later) -> later).orElse(0);
  }

  private double recoveryPerOutageSecond() {
    return slowest(group ->
        view.normalInflow(group) / Math.max(0, hold.rate(group) - view.normalInflow(group)));
  }

  private Optional<SafeRate.Outage> longestOutage(double budget) {
    double normal = view.drill().workload().normalPerSecond();
    if (!Double.isFinite(normal)) {
      return Optional.empty();
    }
    StorageLimits storage = new StorageLimits(view);
    List<String> topics =
        hold.caps().keySet().stream()
            .flatMap(group -> view.drill().topicsOf(group).stream())
            .toList();
    return Stream.of(
            new SafeRate.Outage(budget / recoveryPerOutageSecond(), Survival.Limit.BUDGET),
            new SafeRate.Outage(storage.disk().value() / normal, Survival.Limit.DISK),
            new SafeRate.Outage(
                storage.retention(topics).value() / normal, Survival.Limit.RETENTION))
        .filter(outage -> !Double.isNaN(outage.seconds()))
        .min(Comparator.comparingDouble(SafeRate.Outage::seconds));
  }

  /**
   * Returns the highest value among the steered groups. A group with nothing to drain gives NaN,
   * and is left out.
   */
  private double slowest(ToDoubleFunction<String> figure) {
    return hold.caps().keySet().stream()
        .mapToDouble(figure)
        .filter(value -> !Double.isNaN(value))
        .max()
        .orElse(0);
  }
}

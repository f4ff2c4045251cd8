package io.lagdrill.engine.search;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import io.lagdrill.drill.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Divides a level of a search among the steered groups, in proportion to their traffic, so that all
 * of them catch up at the same time after an outage. Rates are messages a second.
 */
public final class SearchRates {
  /** Without live traffic, a search begins at this share of normal traffic. */
  private static final double START_SHARE_OF_NORMAL = 0.25;

  private static final double START_WITHOUT_NORMAL = 50;
  private static final double MIN_START = 5;

  private final Map<String, Double> live = new LinkedHashMap<>();
  private final Map<String, Double> weights = new LinkedHashMap<>();
  private final double start;

  public SearchRates(SearchScope scope, Phase.Search search) {
    Drill drill = scope.drill();
    Workload workload = drill.workload();
    Map<String, Double> shares = workload.shares(search.shares());
    Map<String, Double> backlogShares = workload.shares(scope.backlog().shares());
    double traffic = workload.perSecond(search.rate(), shares);
    for (String group : scope.groups()) {
      double share = drill.shareOf(group, shares);
      live.put(group, share * traffic);
      weights.put(group, share > 0 ? share : drill.shareOf(group, backlogShares));
    }
    double sum = weights.values().stream().mapToDouble(weight -> weight).sum();
    weights.replaceAll((group, weight) -> weight / sum);

    double normal = workload.normalPerSecond();
    start =
        Math.max(
            MIN_START,
            traffic > 0
                ? traffic * sum
                : Double.isFinite(normal)
                    ? START_SHARE_OF_NORMAL * normal * sum
                    : START_WITHOUT_NORMAL);
  }

  /** Returns the first and lowest level, which is that of the live traffic if there is any. */
  double start() {
    return start;
  }

  boolean steers(String group) {
    return weights.containsKey(group);
  }

  /** Returns the live traffic that reaches a steered group. */
  public double live(String group) {
    return requireNonNull(live.get(group), group);
  }

  /** Returns a steered group's part of a level. */
  public double part(String group, double level) {
    return requireNonNull(weights.get(group), group) * level;
  }

  /**
   * Returns each group's cap at a level. A group that has not kept pace gets only one step more
   * than it has drained, so that it cannot leap to an untried rate once whatever held it back is
   * gone.
   */
  Map<String, Double> caps(double level, List<SearchStep> steps) {
    Map<String, Double> caps = new LinkedHashMap<>();
    for (String group : weights.keySet()) {
      double tried =
          steps.stream()
              .filter(SearchStep::passed)
              .mapToDouble(step ->
                  step.saturated(group) ? step.rate(group) : step.caps().getOrDefault(group, 0.0))
              .max()
              .orElse(0);
      caps.put(
          group,
          Math.min(part(group, level), Math.max(part(group, start), SearchPlanner.GROWTH * tried)));
    }
    return caps;
  }

  /** Returns the lag that each group needs to drain at its cap for a time. */
  Map<String, Double> lagsFor(Map<String, Double> caps, double seconds) {
    Map<String, Double> lags = new LinkedHashMap<>(caps);
    lags.replaceAll((group, cap) -> Math.max(0, cap - live(group)) * seconds);
    return lags;
  }
}

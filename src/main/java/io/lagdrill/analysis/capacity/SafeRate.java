package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.search.SearchStep;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The answer of a search, and what it means for a recovery. Rates are messages a second.
 *
 * @param hold the hold that confirmed it
 * @param limitedBy the canary or the guard that broke at a higher rate, or null if the consumers
 *     were the limit
 * @param high the lowest total rate that is known to be too high
 * @param database the mean of {@code db.qps}, {@code db.tps} and {@code db.rows} during the hold,
 *     for those that were read
 * @param traffic the live traffic that was acknowledged during the hold
 * @param backlog the largest lag when the search began
 * @param recoverySeconds the time in which the groups drain the lags that they had then, under the
 *     drill's live traffic; infinite if one never does
 * @param longestOutage the longest outage of the steered groups that they recover from within the
 *     budget under normal traffic, if there is normal traffic
 * @param outageRecoverySeconds the time in which they recover from {@code forecast.outage}
 */
public record SafeRate(
    SearchStep hold,
    @Nullable String limitedBy,
    boolean limitedByCanary,
    OptionalDouble high,
    Map<String, GroupRate> groups,
    Map<Signal, Double> database,
    OptionalDouble traffic,
    double backlog,
    double recoverySeconds,
    double budgetSeconds,
    Optional<Outage> longestOutage,
    OptionalDouble outageRecoverySeconds) {

  /**
   * One group's part of the rate.
   *
   * @param consumers those of its consumers that have a partition
   * @param steered whether the search set its rate; otherwise it kept up with its traffic
   * @param saturated whether it drained less than the search allowed
   * @param atMaxRate whether its own {@code max_rate} is the reason for that
   * @param normal its part of normal traffic
   */
  public record GroupRate(
      double rate,
      int consumers,
      boolean steered,
      boolean saturated,
      boolean atMaxRate,
      double normal) {
    public double perConsumer() {
      return rate / consumers;
    }
  }

  /** The length of an outage, and what keeps it from being longer. */
  public record Outage(double seconds, Survival.Limit limit) {}

  public static Optional<SafeRate> of(RunView view) {
    return view.confirmedStep().map(hold -> new SafeRateCalculator(view, hold).safeRate());
  }

  public double rate() {
    return hold.totalRate();
  }

  /** Returns whether a limit keeps the groups from draining even their normal traffic. */
  public boolean belowNormalTraffic() {
    return limitedBy != null
        && groups.values().stream()
            .anyMatch(group ->
                group.steered()
                    && !group.saturated()
                    && Double.isFinite(group.normal())
                    && group.rate() * high.orElseThrow() / rate() < group.normal());
  }
}

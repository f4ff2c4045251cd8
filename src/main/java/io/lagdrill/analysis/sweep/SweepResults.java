package io.lagdrill.analysis.sweep;

import io.lagdrill.analysis.verdict.Verdict;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a sweep has found so far. It recommends a point only once every run is done, including those
 * that confirm a contradiction.
 */
public final class SweepResults {
  /** Why a sweep ended before its last run. */
  public record Stop(Verdict verdict, String reason) {}

  private final SweepPlan sweep;
  private final @Nullable Stop stop;
  private final Optional<SweepRecommendation> recommendation;
  private final List<PartitionSizing> partitionSizings;

  public SweepResults(SweepPlan sweep, @Nullable Stop stop) {
    this.sweep = sweep;
    this.stop = stop;
    recommendation =
        stop == null && isComplete() && unsettled().isEmpty()
            ? SweepRecommendation.among(sweep.points())
            : Optional.empty();
    partitionSizings =
        recommendation
            .map(chosen -> PartitionSizing.of(sweep.points(), chosen, sweep.target()))
            .orElse(List.of());
  }

  public SweepPlan sweep() {
    return sweep;
  }

  public Optional<Stop> stop() {
    return Optional.ofNullable(stop);
  }

  public Optional<SweepRecommendation> recommendation() {
    return recommendation;
  }

  public List<PartitionSizing> partitionSizings() {
    return partitionSizings;
  }

  public boolean isComplete() {
    return sweep.points().stream()
            .allMatch(point -> point.refusal != null || point.trials.size() >= sweep.repeat())
        && SweepContradictions.unconfirmed(sweep.points()).isEmpty();
  }

  /**
   * Returns the points whose verdicts contradict their neighbours' and differ between their own
   * runs.
   */
  public List<SweepPoint> unsettled() {
    return SweepContradictions.unsettled(sweep.points());
  }

  public boolean recommends(SweepPoint point) {
    return recommendation.filter(chosen -> chosen.recommended().equals(point)).isPresent();
  }

  public Verdict verdict() {
    if (stop != null) {
      return stop.verdict;
    }
    if (!isComplete()) {
      return Verdict.INTERRUPTED;
    }
    boolean failed =
        unsettled().isEmpty()
            && sweep.points().stream()
                .flatMap(point -> point.trials.stream())
                .anyMatch(trial -> trial.verdict() == Verdict.FAIL);
    return recommendation.isPresent() ? Verdict.PASS : failed ? Verdict.FAIL : Verdict.INCONCLUSIVE;
  }
}

package io.lagdrill.analysis.sweep;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.verdict.Verdict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of one point.
 *
 * @param run the name of its directory inside the sweep's
 * @param reason the reason for its verdict, as its report words it
 * @param seconds the time of its slowest recovery, or null unless every group caught up
 * @param joinSeconds the time that the groups took to form
 * @param backlog the sum of the lags that the groups recovered from
 * @param canaries the 99th percentile of each canary that made requests during the recovery
 */
public record SweepTrial(
    String run,
    Verdict verdict,
    String reason,
    @Nullable Double seconds,
    double joinSeconds,
    long backlog,
    Map<String, Double> canaries,
    List<String> caveats) {

  /** {@code forming} is the time before the first phase that the groups took to form. */
  public static SweepTrial of(String run, Analysis analysis, String reason, double forming) {
    Optional<RecoveryResult> slowest = analysis.view().slowest();
    Map<String, Double> canaries = new LinkedHashMap<>();
    analysis
        .view()
        .harm()
        .canaries()
        .forEach(canary -> canary.recovery().ifPresent(p99 -> canaries.put(canary.name(), p99)));
    return new SweepTrial(
        run,
        analysis.verdict(),
        reason,
        slowest.map(recovery -> recovery.groupRecovery().seconds()).orElse(null),
        forming + slowest.map(recovery -> recovery.groupRecovery().joiningSeconds()).orElse(0.0),
        slowest.stream()
            .flatMap(recovery -> recovery.allGroups().groups().values().stream())
            .mapToLong(group -> Objects.requireNonNullElse(group.startLag(), 0L))
            .sum(),
        canaries,
        analysis.caveats().stream().map(risk -> risk.id().key()).toList());
  }
}

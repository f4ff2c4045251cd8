package io.lagdrill.sweep;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Recovery;
import io.lagdrill.analysis.Verdict;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of one point.
 *
 * @param run its directory, inside the sweep's
 * @param seconds of its slowest recovery; null unless every group caught up
 * @param joinSeconds that the groups took to form
 * @param backlog the lag that the groups recovered from, summed
 */
record Trial(
    String run,
    Verdict verdict,
    String reason,
    @Nullable Double seconds,
    double joinSeconds,
    long backlog,
    List<String> caveats) {

  /** {@code forming} is the time before the first phase that the groups took to form. */
  static Trial of(String run, Analysis analysis, double forming) {
    Optional<Recovery> slowest = analysis.facts().slowest();
    return new Trial(
        run,
        analysis.verdict(),
        analysis.reason(),
        slowest.map(recovery -> recovery.landing().seconds()).orElse(null),
        forming + slowest.map(recovery -> recovery.landing().joining()).orElse(0.0),
        slowest.stream()
            .flatMap(recovery -> recovery.whole().groups().values().stream())
            .mapToLong(group -> Objects.requireNonNullElse(group.startLag(), 0L))
            .sum(),
        analysis.caveats().stream().map(risk -> risk.id().key()).toList());
  }
}

package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.CheckObservation.Simple;
import io.lagdrill.drill.Phase;
import java.util.List;

/** Checks each canary that has a limit against it. */
record CanaryChecker(RunView view) {

  List<Check> checks() {
    // A search without an answer has no rate at which the limits were meant to hold.
    boolean judged = view.drill().search().isEmpty() || view.confirmedStep().isPresent();
    return view.harm().canaries().stream()
        .filter(canary -> judged && canary.limit().isPresent())
        .map(this::check)
        .toList();
  }

  private Check check(CanaryResult canary) {
    Check.Subject subject = new Check.CanaryLimit(canary.name(), canary.limit().orElseThrow());
    if (canary.worstWindow().isPresent()) {
      return Check.of(
          subject,
          canary.worstWindow().getAsDouble(),
          new CheckObservation.CanaryLatency(canary),
          !canary.brokeLimit());
    }
    if (view.drill().phases().stream().noneMatch(Phase.Recovery.class::isInstance)) {
      return Check.skipped(subject, Simple.NO_RECOVERY);
    }
    return Check.undecided(
        subject, view.recoveries().isEmpty() ? Simple.NO_RECOVERY : Simple.NO_SAMPLES);
  }
}

package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.CheckObservation.Simple;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.RecoveryState;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Checks each recovery phase against its budget. */
record BudgetChecker(RunView view) {
  /** With less than this share of its live traffic, a recovery was not tested as planned. */
  private static final double MIN_TRAFFIC_SHARE = 0.9;

  List<Check> checks() {
    return view.drill().phases().stream()
        .filter(Phase.Recovery.class::isInstance)
        .map(phase -> check((Phase.Recovery) phase))
        .toList();
  }

  private Check check(Phase.Recovery phase) {
    Check.Subject subject = new Check.Budget(phase);
    List<RecoveryResult> all =
        view.recoveries().stream().filter(one -> one.phase().equals(phase)).toList();
    List<RecoveryResult> judged = all.stream().filter(one -> !one.exempt()).toList();
    if (judged.isEmpty()) {
      return Check.undecided(
          subject, all.isEmpty() ? Simple.PHASE_NOT_STARTED : Simple.ALL_GROUPS_EXEMPT);
    }
    RecoveryResult slowest =
        Collections.max(
            judged,
            Comparator.comparing(RecoveryResult::missed)
                .thenComparing(RecoveryResult.bySlowness()));
    RecoveryState allGroups = slowest.allGroups();
    CheckObservation time = new CheckObservation.SlowestRecovery(slowest);
    if (slowest.missed()) {
      return Check.of(subject, slowest.groupRecovery().seconds(), time, false);
    }
    if (allGroups.disturbedBy() != null) {
      return Check.undecided(subject, new CheckObservation.Disturbed(allGroups.disturbedBy()));
    }
    Optional<RecoveryResult.Doubt> doubt = slowest.doubt();
    if (doubt.isPresent()) {
      return Check.undecided(subject, new CheckObservation.DoubtfulMiss(slowest, doubt.get()));
    }
    if (!slowest.caughtUp()) {
      return Check.undecided(subject, time);
    }
    if (judged.stream().allMatch(one -> one.groupRecovery().startedCaughtUp())) {
      return Check.undecided(subject, Simple.BACKLOG_TOO_SMALL);
    }
    long sent = slowest.phaseState().produced();
    if (sent + 1 < allGroups.scheduledMessages() * MIN_TRAFFIC_SHARE) {
      return Check.undecided(
          subject, new CheckObservation.TooLittleTraffic(sent, allGroups.scheduledMessages()));
    }
    return Check.of(subject, slowest.seconds(), time, true);
  }
}

package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.risk.RiskAssessment;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.FaultCharge;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.UnexplainedStall;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.journal.FaultRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Decides a run's verdict. An audit finding takes precedence, followed by an early end, a failed
 * check, and anything that makes the drill inconclusive. Whatever the verdict, its notes name
 * messages that were not stored, load that was not sent, and any stall of lagdrill itself.
 */
public final class VerdictEvaluator {
  private static final int MAX_LISTED_SHORTFALLS = 3;

  /** A verdict, the reason that decided it, and the facts that are reported with it. */
  public record Result(Verdict verdict, VerdictReason cause, List<VerdictReason> notes) {}

  private final RunView view;
  private final AuditResult audit;
  private final List<Check> expectations;
  private final List<Check> checks = new ArrayList<>();
  private final List<LoadShortfall> shortfalls;
  private final Optional<Check> search;

  /**
   * Runs the checks. A smoke run is checked only by its audit.
   *
   * @param risksDuring gives the risks of the phases with some names or kinds
   */
  public VerdictEvaluator(RunView view, Function<List<String>, RiskAssessment> risksDuring) {
    this.view = view;
    audit = new AuditResult(view.stored());
    search = new SearchChecker(view).check();
    search.ifPresent(checks::add);
    if (view.smoke()) {
      expectations = List.of();
      shortfalls = List.of();
    } else {
      expectations =
          view.drill().expect().stream()
              .map(one -> new ExpectationChecker(view, one).check(risksDuring))
              .toList();
      shortfalls = LoadShortfall.notable(view);
      checks.addAll(new BudgetChecker(view).checks());
      checks.addAll(new CanaryChecker(view).checks());
    }
    checks.addAll(audit.checks());
    checks.addAll(expectations);
  }

  public List<Check> checks() {
    return List.copyOf(checks);
  }

  public Result evaluate() {
    if (audit.overall().result() == Verdict.FAIL) {
      return result(Verdict.FAIL, new VerdictReason.AuditFailed(audit.overall()));
    }
    DrillEnding ending = view.ending().orElse(null);
    if (ending == null) {
      return result(Verdict.INTERRUPTED, new VerdictReason.Unfinished());
    }
    return switch (ending.kind()) {
      case ABORTED -> result(Verdict.ABORTED, new VerdictReason.EndedEarly(ending));
      case INTERRUPTED, BROKEN -> result(Verdict.INTERRUPTED, new VerdictReason.EndedEarly(ending));
      case FINISHED, TIMED_OUT ->
          reasonToFail(ending)
              .map(reason -> result(Verdict.FAIL, reason))
              .or(() -> reasonToDoubt().map(reason -> result(Verdict.INCONCLUSIVE, reason)))
              .orElseGet(
                  () -> result(Verdict.PASS, searched(Verdict.PASS).orElseGet(this::reasonToPass)));
    };
  }

  private Result result(Verdict verdict, VerdictReason cause) {
    List<VerdictReason> notes = new ArrayList<>();
    if (cause instanceof VerdictReason.BudgetMissed missed) {
      notes.addAll(delays(missed.recovery()));
    }
    notes.addAll(brokenLimits());
    notes.addAll(audit.unstored());
    shortfalls.stream()
        .sorted(Comparator.comparingDouble(LoadShortfall::share).reversed())
        .limit(MAX_LISTED_SHORTFALLS)
        .forEach(shortfall -> notes.add(new VerdictReason.Shortfall(shortfall)));
    if (shortfalls.size() > MAX_LISTED_SHORTFALLS) {
      notes.add(new VerdictReason.MoreShortfalls(shortfalls.size() - MAX_LISTED_SHORTFALLS));
    }
    double stalled = view.rows().stalledSeconds();
    if (stalled > 0) {
      notes.add(new VerdictReason.Stalled(stalled));
    }
    notes.remove(cause);
    return new Result(verdict, cause, List.copyOf(notes));
  }

  /**
   * Returns what faults and unexplained stalls cost a late recovery, where that is a second or
   * more.
   */
  private List<VerdictReason> delays(RecoveryResult late) {
    List<VerdictReason> delays = new ArrayList<>();
    ToDoubleFunction<FaultCharge> cost = charge -> charge.delays().getOrDefault(late, 0.0);
    List<FaultCharge> charges = FaultCharge.of(view);
    double seconds = charges.stream().mapToDouble(cost).sum();
    if (seconds >= 1) {
      FaultCharge worst = Collections.max(charges, Comparator.comparingDouble(cost));
      delays.add(
          new VerdictReason.FaultDelay(
              seconds,
              worst.cost(),
              cost.applyAsDouble(worst),
              late.caughtUp() && late.seconds() - seconds <= late.budgetSeconds()));
    }
    double stalled =
        view.disturbances().stalls(late.group()).stream()
            .filter(stall -> late.covers((stall.from() + stall.to()) / 2))
            .mapToDouble(UnexplainedStall::seconds)
            .sum();
    if (stalled > 0) {
      delays.add(new VerdictReason.UnexplainedDelay(stalled));
    }
    return delays;
  }

  private Optional<VerdictReason> reasonToFail(DrillEnding ending) {
    Optional<RecoveryResult> late =
        view.recoveries().stream()
            .filter(one -> one.missed() && !view.smoke())
            .max(RecoveryResult.bySlowness());
    if (late.isPresent()) {
      return late.map(VerdictReason.BudgetMissed::new);
    }
    if (ending.kind() == DrillEnding.Kind.TIMED_OUT && !timeoutIsExcused()) {
      return Optional.of(new VerdictReason.EndedEarly(ending));
    }
    if (searched(Verdict.FAIL).isPresent()) {
      return searched(Verdict.FAIL);
    }
    if (!brokenLimits().isEmpty()) {
      return Optional.of(brokenLimits().getFirst());
    }
    return expectations.stream()
        .filter(check -> check.result() == Verdict.FAIL)
        .findFirst()
        .map(VerdictReason.ExpectationFailed::new);
  }

  private Optional<VerdictReason> searched(Verdict result) {
    return search
        .filter(check -> check.result() == result)
        .map(check ->
            new VerdictReason.Searched(
                check, result == Verdict.PASS ? audit.coverage() : List.of()));
  }

  private List<VerdictReason> brokenLimits() {
    return view.harm().canaries().stream()
        .filter(CanaryResult::brokeLimit)
        .<VerdictReason>map(VerdictReason.CanaryOverLimit::new)
        .toList();
  }

  /** A timeout is no failure if the last recovery was disturbed, or if any time is in doubt. */
  private boolean timeoutIsExcused() {
    RecoveryState last = view.state().orElseThrow().current().recovery();
    return !view.smoke()
        && last != null
        && (last.disturbedBy() != null
            || view.recoveries().stream().anyMatch(one -> one.doubt().isPresent()));
  }

  private Optional<VerdictReason> reasonToDoubt() {
    List<VerdictReason> reasons = new ArrayList<>();
    audit.tooManyRejections().ifPresent(reasons::add);
    searched(Verdict.INCONCLUSIVE).ifPresent(reasons::add);
    // A search tops up a backlog that fell short.
    if (!view.smoke() && search.isEmpty()) {
      view.drill().phases().stream()
          .limit(view.state().orElseThrow().current().index() + 1L)
          .filter(Phase.Backlog.class::isInstance)
          .forEach(phase -> backlogNotReached(phase).ifPresent(reasons::add));
      for (int fault = 0; fault < view.drill().faults().size(); fault++) {
        faultNotInjected(fault).ifPresent(reasons::add);
      }
    }
    shortfalls.stream()
        .filter(one -> one.phase().kind() == Phase.Kind.STEADY && one.unexplained())
        .forEach(one -> reasons.add(new VerdictReason.Shortfall(one)));
    checks.stream()
        .filter(Check::isUndecided)
        .forEach(check -> reasons.add(new VerdictReason.Undecided(check)));
    return reasons.stream().findFirst();
  }

  private Optional<VerdictReason> backlogNotReached(Phase backlog) {
    Optional<PhaseState> state =
        view.phases().stream().filter(one -> view.phaseOf(one).equals(backlog)).findFirst();
    // A phase that never began was passed over by a guard's `degrade`.
    PhaseState.Outcome outcome = state.map(PhaseState::outcome).orElse(PhaseState.Outcome.DEGRADED);
    return switch (outcome) {
      case DONE, RUNNING -> Optional.empty();
      case TIMED_OUT, SKIPPED, DEGRADED ->
          Optional.of(
              new VerdictReason.BacklogNotReached(
                  backlog, outcome, state.map(PhaseState::peakLag).orElse(0L)));
    };
  }

  private Optional<VerdictReason> faultNotInjected(int index) {
    String failure = null;
    for (FaultRecord record : view.stored().faults()) {
      if (record.fault() == index) {
        if (record.failure() == null) {
          return Optional.empty();
        }
        failure = record.failure();
      }
    }
    return Optional.of(
        new VerdictReason.FaultNotInjected(view.drill().faults().get(index), failure));
  }

  private VerdictReason reasonToPass() {
    return view.smoke()
        ? new VerdictReason.SmokePassed(audit.coverage())
        : new VerdictReason.Passed(view.slowest().orElse(null), audit.coverage());
  }
}

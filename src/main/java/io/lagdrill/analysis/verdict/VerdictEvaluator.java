package io.lagdrill.analysis.verdict;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.journal.FaultRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives the verdict. An audit finding outranks everything; then come an early end, a fail, and
 * anything that leaves the drill's question open. Whatever the verdict, its reason also names
 * messages that were not stored, load that was not sent, and any stall of lagdrill itself.
 */
public record VerdictEvaluator(RunView view) {
  /** Live traffic under this share of what was due no longer tests the recovery as planned. */
  private static final double ENOUGH_TRAFFIC = 0.9;

  private static final int MOST_SHORTFALLS = 3;

  public record Ruling(Verdict verdict, String reason) {}

  /** The checks that every drill has: each budget, and the audit last. */
  public List<Check> standing() {
    List<Check> checks = new ArrayList<>();
    for (Phase phase : view.smoke() ? List.<Phase>of() : view.drill().phases()) {
      if (phase instanceof Phase.Recovery recovery) {
        checks.add(budget(recovery));
      }
    }
    checks.addAll(audit().checks());
    return checks;
  }

  private AuditResult audit() {
    return new AuditResult(view.stored());
  }

  public Ruling rule(List<Check> expectations) {
    List<LoadShortfall> shortfalls = view.smoke() ? List.of() : LoadShortfall.notable(view);
    Ruling ruling = rule(expectations, shortfalls);
    List<String> notes = new ArrayList<>(audit().unstored());
    shortfalls.stream()
        .sorted(Comparator.comparingDouble(one -> -one.missing() / one.due()))
        .limit(MOST_SHORTFALLS)
        .map(LoadShortfall::text)
        .forEach(notes::add);
    if (shortfalls.size() > MOST_SHORTFALLS) {
      notes.add(
          HumanFormat.many(shortfalls.size() - MOST_SHORTFALLS, "more phase") + " fell short too");
    }
    double stalled = view.rows().stalled();
    if (stalled > 0 && !ruling.reason().contains("stood still")) {
      notes.add("lagdrill itself stood still for " + HumanFormat.seconds(stalled));
    }
    notes.removeIf(ruling.reason()::contains);
    notes.add(0, ruling.reason());
    return new Ruling(ruling.verdict(), String.join("; ", notes));
  }

  private Ruling rule(List<Check> expectations, List<LoadShortfall> shortfalls) {
    Check audit = audit().checks().get(0);
    if (audit.result() == Verdict.FAIL) {
      return new Ruling(Verdict.FAIL, "the audit found " + audit.seen());
    }
    DrillEnding ending = view.ending().orElse(null);
    if (ending == null) {
      return new Ruling(
          Verdict.INTERRUPTED, "the run has no end: it was killed, or is still going");
    }
    return switch (ending.kind()) {
      case ABORTED -> new Ruling(Verdict.ABORTED, ending.reason());
      case INTERRUPTED -> new Ruling(Verdict.INTERRUPTED, ending.reason());
      case BROKEN -> new Ruling(Verdict.INTERRUPTED, "lagdrill failed: " + ending.reason());
      case FINISHED, TIMED_OUT ->
          failure(ending, expectations)
              .map(reason -> new Ruling(Verdict.FAIL, reason))
              .or(
                  () ->
                      doubt(expectations, shortfalls)
                          .map(why -> new Ruling(Verdict.INCONCLUSIVE, why)))
              .orElseGet(() -> new Ruling(Verdict.PASS, success()));
    };
  }

  private Optional<String> failure(DrillEnding ending, List<Check> expectations) {
    RecoveryState last = view.state().orElseThrow().current().recovery();
    boolean timedOut =
        ending.kind() == DrillEnding.Kind.TIMED_OUT
            && (view.smoke()
                || last == null
                || (last.disturbedBy() == null
                    && view.recoveries().stream().allMatch(one -> one.doubt().isEmpty())));
    Optional<RecoveryResult> late =
        view.recoveries().stream()
            .filter(one -> one.missed() && !view.smoke())
            .max(RecoveryResult.bySlowness());
    return late.map(VerdictEvaluator::lateness)
        .or(() -> timedOut ? Optional.of(ending.reason()) : Optional.empty())
        .or(
            () ->
                first(expectations, Verdict.FAIL)
                    .map(
                        check ->
                            "expected %s, and saw %s".formatted(check.expect(), check.seen())));
  }

  private static String lateness(RecoveryResult late) {
    return (late.caughtUp()
            ? "%s took %s to catch up, over the budget of %s"
            : "%s was still behind when the recovery timed out after %s; the budget is %s")
        .formatted(
            late.group(), HumanFormat.seconds(late.spent()), HumanFormat.seconds(late.budget()));
  }

  private Optional<String> doubt(List<Check> expectations, List<LoadShortfall> shortfalls) {
    return Stream.of(
            audit().tooManyRejections().stream(),
            view.smoke()
                ? Stream.<String>empty()
                : Stream.concat(unbuiltBacklogs(), missedFaults()),
            shortfalls.stream()
                .filter(one -> one.phase().kind() == Phase.Kind.STEADY && one.unexplained())
                .map(LoadShortfall::text),
            Stream.concat(standing().stream(), expectations.stream())
                .filter(Check::isOpen)
                .map(check -> "\"%s\" is open: %s".formatted(check.expect(), check.seen())))
        .flatMap(doubts -> doubts)
        .findFirst();
  }

  private Stream<String> missedFaults() {
    return IntStream.range(0, view.drill().faults().size())
        .boxed()
        .flatMap(index -> missedFault(index).stream());
  }

  private Optional<String> missedFault(int index) {
    Fault fault = view.drill().faults().get(index);
    String why =
        "%s ended within %s".formatted(fault.during(), HumanFormat.duration(fault.after()));
    for (FaultRecord record : view.stored().faults()) {
      if (record.fault() == index) {
        if (record.failure() == null) {
          return Optional.empty();
        }
        why = record.failure();
      }
    }
    return Optional.of(
        "the fault %s never took effect: %s"
            .formatted(fault.kind().name().toLowerCase(Locale.ROOT), why));
  }

  private Stream<String> unbuiltBacklogs() {
    int reached = view.state().orElseThrow().current().index();
    return view.drill().phases().stream()
        .limit(reached + 1L)
        .filter(Phase.Backlog.class::isInstance)
        .flatMap(phase -> unbuilt(phase).stream());
  }

  private Optional<String> unbuilt(Phase backlog) {
    Optional<PhaseState> record =
        view.phases().stream().filter(one -> view.phaseOf(one).equals(backlog)).findFirst();
    String why =
        switch (record.map(PhaseState::outcome).orElse(PhaseState.Outcome.DEGRADED)) {
          case DONE, RUNNING -> null;
          case TIMED_OUT -> "timed out";
          case SKIPPED -> "was skipped";
          case DEGRADED -> "was cut short by a guard";
        };
    double lag = (double) record.map(PhaseState::peakLag).orElse(0L);
    return Optional.ofNullable(why)
        .map(
            how ->
                "the backlog was never reached: %s %s %s"
                    .formatted(
                        backlog.name(),
                        how,
                        lag == 0
                            ? "before any lag was seen"
                            : "at a lag of " + HumanFormat.count(lag)));
  }

  private String success() {
    if (view.smoke()) {
      return "smoke run: it finished, and "
          + audit().claim()
          + "; its figures say nothing of production";
    }
    return view.slowest()
        .map(
            slowest ->
                "caught up from a lag of %s in %s, within the budget of %s, and %s"
                    .formatted(
                        HumanFormat.count((double) slowest.record().peakLag()),
                        HumanFormat.seconds(slowest.spent()),
                        HumanFormat.seconds(slowest.budget()),
                        audit().claim()))
        .orElse("every phase ran, and " + audit().claim());
  }

  private Check budget(Phase.Recovery phase) {
    String expect = phase.name() + " within " + HumanFormat.duration(phase.budget());
    List<RecoveryResult> bound =
        view.recoveries().stream()
            .filter(one -> one.phase().equals(phase) && !one.exempt())
            .toList();
    RecoveryResult slowest =
        bound.stream()
            .max(
                Comparator.comparing(RecoveryResult::missed)
                    .thenComparing(RecoveryResult.bySlowness()))
            .orElse(null);
    if (slowest == null) {
      boolean began = view.recoveries().stream().anyMatch(one -> one.phase().equals(phase));
      return Check.open(expect, began ? "no group was held to it" : "it never began");
    }
    RecoveryState whole = slowest.allGroups();
    String seen = slowest.outcome() + " (" + slowest.group() + ")";
    if (slowest.missed()) {
      return Check.of(expect, slowest.groupRecovery().seconds(), seen, false);
    }
    if (whole.disturbedBy() != null) {
      return Check.open(expect, "its time was disturbed by " + whole.disturbedBy());
    }
    if (!slowest.caughtUp() || slowest.doubt().isPresent()) {
      return Check.open(expect, slowest.doubt().orElse(seen));
    }
    if (bound.stream().allMatch(one -> one.groupRecovery().startedInside())) {
      return Check.open(expect, "the backlog was so small that it already counted as caught up");
    }
    if (slowest.record().produced() + 1 < whole.due() * ENOUGH_TRAFFIC) {
      return Check.open(
          expect,
          "live traffic fell short, with %s of %s messages sent"
              .formatted(
                  HumanFormat.count((double) slowest.record().produced()),
                  HumanFormat.count(whole.due())));
    }
    return Check.of(expect, slowest.spent(), seen, true);
  }

  private static Optional<Check> first(List<Check> checks, Verdict result) {
    return checks.stream().filter(check -> check.result() == result).findFirst();
  }
}

package io.lagdrill.analysis;

import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.unit.Human;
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
record Judge(Facts facts) {
  /** Live traffic under this share of what was due no longer tests the recovery as planned. */
  private static final double ENOUGH_TRAFFIC = 0.9;

  private static final int MOST_SHORTFALLS = 3;

  record Ruling(Verdict verdict, String reason) {}

  /** The checks that every drill has: each budget, and the audit last. */
  List<Check> standing() {
    List<Check> checks = new ArrayList<>();
    for (Phase phase : facts.smoke() ? List.<Phase>of() : facts.drill().phases()) {
      if (phase instanceof Phase.Recovery recovery) {
        checks.add(budget(recovery));
      }
    }
    checks.addAll(audit().checks());
    return checks;
  }

  private AuditResult audit() {
    return new AuditResult(facts.run());
  }

  Ruling rule(List<Check> expectations) {
    List<Shortfall> shortfalls = facts.smoke() ? List.of() : Shortfall.notable(facts);
    Ruling ruling = rule(expectations, shortfalls);
    List<String> notes = new ArrayList<>(audit().unstored());
    shortfalls.stream()
        .sorted(Comparator.comparingDouble(one -> -one.missing() / one.due()))
        .limit(MOST_SHORTFALLS)
        .map(Shortfall::text)
        .forEach(notes::add);
    if (shortfalls.size() > MOST_SHORTFALLS) {
      notes.add(Human.many(shortfalls.size() - MOST_SHORTFALLS, "more phase") + " fell short too");
    }
    double stalled = facts.rows().stalled();
    if (stalled > 0 && !ruling.reason().contains("stood still")) {
      notes.add("lagdrill itself stood still for " + Human.seconds(stalled));
    }
    notes.removeIf(ruling.reason()::contains);
    notes.add(0, ruling.reason());
    return new Ruling(ruling.verdict(), String.join("; ", notes));
  }

  private Ruling rule(List<Check> expectations, List<Shortfall> shortfalls) {
    Check audit = audit().checks().get(0);
    if (audit.result() == Verdict.FAIL) {
      return new Ruling(Verdict.FAIL, "the audit found " + audit.seen());
    }
    Ending ending = facts.ending().orElse(null);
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

  private Optional<String> failure(Ending ending, List<Check> expectations) {
    RecoveryRecord last = facts.state().orElseThrow().current().recovery();
    boolean timedOut =
        ending.kind() == Ending.Kind.TIMED_OUT
            && (facts.smoke()
                || last == null
                || (last.disturbedBy() == null
                    && facts.recoveries().stream().allMatch(one -> one.doubt().isEmpty())));
    Optional<Recovery> late =
        facts.recoveries().stream()
            .filter(one -> one.missed() && !facts.smoke())
            .max(Recovery.bySlowness());
    return late.map(Judge::lateness)
        .or(() -> timedOut ? Optional.of(ending.reason()) : Optional.empty())
        .or(
            () ->
                first(expectations, Verdict.FAIL)
                    .map(
                        check ->
                            "expected %s, and saw %s".formatted(check.expect(), check.seen())));
  }

  private static String lateness(Recovery late) {
    return (late.caughtUp()
            ? "%s took %s to catch up, over the budget of %s"
            : "%s was still behind when the recovery timed out after %s; the budget is %s")
        .formatted(late.group(), Human.seconds(late.spent()), Human.seconds(late.budget()));
  }

  private Optional<String> doubt(List<Check> expectations, List<Shortfall> shortfalls) {
    return Stream.of(
            audit().tooManyRejections().stream(),
            facts.smoke()
                ? Stream.<String>empty()
                : Stream.concat(unbuiltBacklogs(), missedFaults()),
            shortfalls.stream()
                .filter(one -> one.phase().kind() == Phase.Kind.STEADY && one.unexplained())
                .map(Shortfall::text),
            Stream.concat(standing().stream(), expectations.stream())
                .filter(Check::isOpen)
                .map(check -> "\"%s\" is open: %s".formatted(check.expect(), check.seen())))
        .flatMap(doubts -> doubts)
        .findFirst();
  }

  private Stream<String> missedFaults() {
    return IntStream.range(0, facts.drill().faults().size())
        .boxed()
        .flatMap(index -> missedFault(index).stream());
  }

  private Optional<String> missedFault(int index) {
    Fault fault = facts.drill().faults().get(index);
    String why = "%s ended within %s".formatted(fault.during(), Human.duration(fault.after()));
    for (FaultRecord record : facts.run().faults()) {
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
    int reached = facts.state().orElseThrow().current().index();
    return facts.drill().phases().stream()
        .limit(reached + 1L)
        .filter(Phase.Backlog.class::isInstance)
        .flatMap(phase -> unbuilt(phase).stream());
  }

  private Optional<String> unbuilt(Phase backlog) {
    Optional<PhaseRecord> record =
        facts.phases().stream().filter(one -> facts.phaseOf(one).equals(backlog)).findFirst();
    String why =
        switch (record.map(PhaseRecord::outcome).orElse(PhaseRecord.Outcome.DEGRADED)) {
          case DONE, RUNNING -> null;
          case TIMED_OUT -> "timed out";
          case SKIPPED -> "was skipped";
          case DEGRADED -> "was cut short by a guard";
        };
    double lag = (double) record.map(PhaseRecord::peakLag).orElse(0L);
    return Optional.ofNullable(why)
        .map(
            how ->
                "the backlog was never reached: %s %s %s"
                    .formatted(
                        backlog.name(),
                        how,
                        lag == 0 ? "before any lag was seen" : "at a lag of " + Human.count(lag)));
  }

  private String success() {
    if (facts.smoke()) {
      return "smoke run: it finished, and "
          + audit().claim()
          + "; its figures say nothing of production";
    }
    return facts
        .slowest()
        .map(
            slowest ->
                "caught up from a lag of %s in %s, within the budget of %s, and %s"
                    .formatted(
                        Human.count((double) slowest.record().peakLag()),
                        Human.seconds(slowest.spent()),
                        Human.seconds(slowest.budget()),
                        audit().claim()))
        .orElse("every phase ran, and " + audit().claim());
  }

  private Check budget(Phase.Recovery phase) {
    String expect = phase.name() + " within " + Human.duration(phase.budget());
    List<Recovery> bound =
        facts.recoveries().stream()
            .filter(one -> one.phase().equals(phase) && !one.exempt())
            .toList();
    Recovery slowest =
        bound.stream()
            .max(Comparator.comparing(Recovery::missed).thenComparing(Recovery.bySlowness()))
            .orElse(null);
    if (slowest == null) {
      boolean began = facts.recoveries().stream().anyMatch(one -> one.phase().equals(phase));
      return Check.open(expect, began ? "no group was held to it" : "it never began");
    }
    RecoveryRecord whole = slowest.whole();
    String seen = slowest.outcome() + " (" + slowest.group() + ")";
    if (slowest.missed()) {
      return Check.of(expect, slowest.landing().seconds(), seen, false);
    }
    if (whole.disturbedBy() != null) {
      return Check.open(expect, "its time was disturbed by " + whole.disturbedBy());
    }
    if (!slowest.caughtUp() || slowest.doubt().isPresent()) {
      return Check.open(expect, slowest.doubt().orElse(seen));
    }
    if (bound.stream().allMatch(one -> one.landing().startedInside())) {
      return Check.open(expect, "the backlog was so small that it already counted as caught up");
    }
    if (slowest.record().produced() + 1 < whole.due() * ENOUGH_TRAFFIC) {
      return Check.open(
          expect,
          "live traffic fell short, with %s of %s messages sent"
              .formatted(
                  Human.count((double) slowest.record().produced()), Human.count(whole.due())));
    }
    return Check.of(expect, slowest.spent(), seen, true);
  }

  private static Optional<Check> first(List<Check> checks, Verdict result) {
    return checks.stream().filter(check -> check.result() == result).findFirst();
  }
}

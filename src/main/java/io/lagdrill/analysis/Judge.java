package io.lagdrill.analysis;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.unit.Human;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives the verdict. An audit finding outranks everything; then come an early end, a fail, and
 * anything that leaves the drill's question open.
 */
record Judge(Facts facts) {
  /** Live traffic under this share of what was due no longer tests the recovery as planned. */
  private static final double ENOUGH_TRAFFIC = 0.9;

  record Ruling(Verdict verdict, String reason) {}

  /** The checks that every drill has: each budget, and the audit last. */
  List<Check> standing() {
    List<Check> checks = new ArrayList<>();
    for (Phase phase : facts.smoke() ? List.<Phase>of() : facts.drill().phases()) {
      if (phase instanceof Phase.Recovery recovery) {
        checks.add(budget(recovery));
      }
    }
    checks.add(audit());
    return checks;
  }

  Ruling rule(List<Check> expectations) {
    Check audit = audit();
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
              .or(() -> doubt(expectations).map(why -> new Ruling(Verdict.INCONCLUSIVE, why)))
              .orElseGet(() -> new Ruling(Verdict.PASS, success()));
    };
  }

  private Optional<String> failure(Ending ending, List<Check> expectations) {
    RecoveryRecord last = facts.state().orElseThrow().current().recovery();
    boolean timedOut =
        ending.kind() == Ending.Kind.TIMED_OUT
            && (facts.smoke() || last == null || last.disturbedBy() == null);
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

  private Optional<String> doubt(List<Check> expectations) {
    return Stream.concat(
            facts.smoke() ? Stream.empty() : Stream.concat(unbuiltBacklogs(), missedFaults()),
            Stream.concat(standing().stream(), expectations.stream())
                .filter(check -> check.result() == Verdict.INCONCLUSIVE)
                .map(check -> "\"%s\" is open: %s".formatted(check.expect(), check.seen())))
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
                "the backlog was never reached: %s %s at a lag of %s"
                    .formatted(backlog.name(), how, Human.count(lag)));
  }

  private String success() {
    if (facts.smoke()) {
      return "smoke run: it finished with a clean audit; its figures say nothing of production";
    }
    return facts
        .slowest()
        .map(
            slowest ->
                "caught up from a lag of %s in %s, within the budget of %s, and the audit is clean"
                    .formatted(
                        Human.count((double) slowest.record().peakLag()),
                        Human.seconds(slowest.spent()),
                        Human.seconds(slowest.budget())))
        .orElse("every phase ran, and the audit is clean");
  }

  private Check budget(Phase.Recovery phase) {
    String expect = phase.name() + " within " + Human.duration(phase.budget());
    List<Recovery> bound =
        facts.recoveries().stream()
            .filter(one -> one.phase().equals(phase) && !one.exempt())
            .toList();
    Recovery slowest = bound.stream().max(Recovery.bySlowness()).orElse(null);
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
    if (!slowest.caughtUp()) {
      return Check.open(expect, seen);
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

  Check audit() {
    String expect = "a clean audit";
    AuditRecord audit = facts.run().audit();
    if (audit == null) {
      return Check.open(expect, "the run has not been audited");
    }
    List<String> findings = new ArrayList<>();
    audit
        .groups()
        .forEach(
            (name, group) -> {
              if (!group.findings().isEmpty()) {
                findings.add(String.join(", ", group.findings()) + " in " + name);
              }
            });
    if (!findings.isEmpty()) {
      return Check.of(expect, null, String.join("; ", findings), false);
    }
    if (audit.failure() != null || audit.groups().isEmpty()) {
      return Check.open(
          expect, "it could not be done: " + requireNonNullElse(audit.failure(), "no group"));
    }
    for (Map.Entry<String, GroupAudit> group : audit.groups().entrySet()) {
      long rejected = requireNonNullElse(group.getValue().rejected(), 0L);
      if (rejected > requireNonNullElse(group.getValue().stored(), 0L)) {
        return Check.open(
            expect,
            "the database rejected most of the messages of %s (%s), so its writes were not tested; the run's log has the reasons"
                .formatted(group.getKey(), Human.exact(rejected)));
      }
    }
    return Check.of(expect, 0.0, "no findings", true);
  }

  private static Optional<Check> first(List<Check> checks, Verdict result) {
    return checks.stream().filter(check -> check.result() == result).findFirst();
  }
}

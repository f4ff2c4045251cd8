package io.lagdrill.analysis;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RiskId;
import io.lagdrill.drill.Threshold;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Dimension;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Holds the entries of {@code expect} against the run.
 *
 * @param risks those that some phases show, by name or kind
 */
record Expectations(Facts facts, Function<List<String>, Risks> risks) {
  /** Only a recovery can show these. */
  private static final Set<RiskId> OF_A_RECOVERY =
      Set.of(RiskId.DATABASE_BOUND, RiskId.FETCH_STARVED, RiskId.WARM_CACHE);

  private static final List<String> WARM_UP = List.of(Phase.Kind.WARMUP.key());

  static final int DATABASE_WINDOW_SECONDS = 10;

  List<Check> checks() {
    return facts.drill().expect().stream().map(this::check).toList();
  }

  private Check check(Expectation expectation) {
    List<String> during = expectation.during();
    String text =
        expectation.that().text()
            + (during.isEmpty() ? "" : " during " + String.join(", ", during));
    if (expectation.that() instanceof Expectation.OfSignal claim) {
      return signal(text, claim, facts.during(during));
    }
    if (expectation.that() instanceof Expectation.OfResult claim) {
      return result(text, claim, during);
    }
    return risk(text, ((Expectation.NoRisk) expectation.that()).risk(), during);
  }

  private static Check signal(String text, Expectation.OfSignal claim, Rows rows) {
    Check check = against(text, claim.threshold(), statistic(claim, rows));
    boolean byStall =
        check.result() == Verdict.FAIL
            && rows.stalled() > 0
            && against(text, claim.threshold(), statistic(claim, rows.withoutStalls())).result()
                != Verdict.FAIL;
    return byStall
        ? Check.open(text, check.seen() + ", but only when lagdrill itself had stood still")
        : check;
  }

  private Check risk(String text, RiskId id, List<String> during) {
    if (!during.isEmpty()
        && OF_A_RECOVERY.contains(id)
        && facts.phases(during).stream().allMatch(record -> record.recovery() == null)) {
      return Check.open(text, "not checked: only a recovery shows it");
    }
    Risks found = risks.apply(during);
    String lacking = found.unchecked().get(id);
    return lacking != null
        ? Check.open(text, "not checked: " + lacking)
        : found
            .find(id)
            .map(risk -> Check.of(text, 1.0, risk.evidence(), false))
            .orElse(Check.of(text, 0.0, "absent", true));
  }

  private static OptionalDouble statistic(Expectation.OfSignal claim, Rows rows) {
    boolean databaseRate =
        Signal.named(claim.signal())
            .filter(Signal::ofDatabase)
            .map(Signal::dimension)
            .filter(unit -> unit == Dimension.RATE || unit == Dimension.BYTE_RATE)
            .isPresent();
    DoubleStream values =
        databaseRate
            ? rows.averaged(claim.signal(), DATABASE_WINDOW_SECONDS)
            : rows.values(claim.signal());
    return switch (claim.statistic()) {
      case MAX -> values.max();
      case MIN -> values.min();
      case MEAN -> rows.mean(claim.signal());
      case P95 -> Rows.percentile(values, 0.95);
    };
  }

  private Check result(String text, Expectation.OfResult claim, List<String> during) {
    Threshold line = claim.threshold();
    List<PhaseRecord> phases = facts.phases(during);
    if (phases.isEmpty()) {
      return Check.open(text, "no samples");
    }
    List<Recovery> recoveries =
        facts.recoveries().stream().filter(one -> phases.contains(one.record())).toList();
    return switch (claim.result()) {
      case RECOVERY_TIME -> recoveryTime(text, line, recoveries);
      case RECOVERY_RATE -> recoveryRate(text, line, recoveries);
      case REBALANCES -> against(text, line, OptionalDouble.of(rebalances(during, phases)));
      case BREAKER_OPENS -> against(text, line, OptionalDouble.of(breakerOpens(during)));
      case THROTTLED -> against(text, line, throttled(phases));
      case REJECTED -> against(text, line, rejected(during, line.dimension() == Dimension.SHARE));
    };
  }

  private static Check recoveryTime(String text, Threshold line, List<Recovery> recoveries) {
    List<Recovery> bound = recoveries.stream().filter(one -> !one.exempt()).toList();
    Optional<Recovery> slowest =
        bound.stream().filter(one -> one.whole().disturbedBy() == null).max(Recovery.bySlowness());
    Check check = slowest.map(one -> recoveryTime(text, line, one)).orElse(null);
    Optional<String> disturbance =
        bound.stream().flatMap(one -> Stream.ofNullable(one.whole().disturbedBy())).findFirst();
    if (check != null && (check.result() == Verdict.FAIL || disturbance.isEmpty())) {
      return check;
    }
    return Check.open(text, disturbance.map(by -> "disturbed by " + by).orElse("no recovery"));
  }

  /** The true time lies between two bounds, and the claim is settled only if both agree on it. */
  private static Check recoveryTime(String text, Threshold line, Recovery slowest) {
    boolean holds = line.holds(slowest.caughtUp() ? slowest.spent() : Double.POSITIVE_INFINITY);
    if (line.holds(slowest.leastSpent()) != holds) {
      return Check.open(
          text,
          slowest.outcome() + (slowest.stalled() > 0 ? ", with a stall of lagdrill itself" : ""));
    }
    return slowest.caughtUp()
        ? against(text, line, OptionalDouble.of(slowest.spent()))
        : Check.of(text, null, slowest.outcome(), holds);
  }

  private static Check recoveryRate(String text, Threshold line, List<Recovery> recoveries) {
    List<OptionalDouble> rates =
        recoveries.stream().map(one -> one.whole().together().rate()).toList();
    double[] known = rates.stream().flatMapToDouble(OptionalDouble::stream).sorted().toArray();
    OptionalDouble broken = Arrays.stream(known).filter(rate -> !line.holds(rate)).findFirst();
    if (broken.isEmpty() && known.length < rates.size()) {
      return Check.open(text, "unknown: a rate needs 3s of drain by all groups at full speed");
    }
    return against(text, line, broken.isPresent() ? broken : Arrays.stream(known).min());
  }

  private double rebalances(List<String> during, List<PhaseRecord> phases) {
    List<PhaseRecord> warmUps = facts.phases(WARM_UP);
    return (double)
        facts.groups().stream()
            .mapToLong(
                group ->
                    during.isEmpty()
                        ? facts.rebalances(group) - facts.rebalances(group, warmUps)
                        : facts.rebalances(group, phases))
            .sum();
  }

  private double breakerOpens(List<String> during) {
    GroupTally.Counter opens = GroupTally.Counter.BREAKER_OPENS;
    return facts.groups().stream()
        .mapToDouble(
            group ->
                during.isEmpty()
                    ? facts.total().group(group).count(opens)
                        - facts.during(WARM_UP).count(opens, group)
                    : facts.during(during).count(opens, group))
        .sum();
  }

  private OptionalDouble throttled(List<PhaseRecord> phases) {
    double seconds =
        phases.stream().mapToDouble(record -> facts.throttled(record).orElse(Double.NaN)).sum();
    return Double.isNaN(seconds) ? OptionalDouble.empty() : OptionalDouble.of(seconds);
  }

  /** A count is that of all groups together, and a share is the worst group's. */
  private OptionalDouble rejected(List<String> during, boolean share) {
    if (during.isEmpty()) {
      return share
          ? new AuditResult(facts.run()).rejectedShare()
          : facts.groups().stream()
              .flatMap(group -> facts.audit(group).stream())
              .mapToDouble(audit -> (double) requireNonNullElse(audit.rejected(), 0L))
              .reduce(Double::sum);
    }
    Rows rows = facts.during(during);
    DoubleStream counts =
        facts.groups().stream()
            .mapToDouble(
                group ->
                    rows.count(GroupTally.Counter.REJECTED, group)
                        / (share ? Math.max(1, rows.count(GroupTally.Counter.DRAINED, group)) : 1));
    return share ? counts.max() : counts.reduce(Double::sum);
  }

  private static Check against(String text, Threshold line, OptionalDouble observed) {
    if (observed.isEmpty()) {
      return Check.open(text, "no samples");
    }
    double value = observed.getAsDouble();
    Dimension unit = line.dimension();
    boolean ofCapacity = text.contains("%") && unit != Dimension.SHARE;
    return Check.of(
        text,
        value,
        unit.format(value) + (ofCapacity ? " against " + unit.format(line.line()) : ""),
        line.holds(value));
  }
}

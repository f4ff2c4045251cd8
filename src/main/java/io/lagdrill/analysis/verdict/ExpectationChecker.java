package io.lagdrill.analysis.verdict;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.risk.RiskAssessment;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RiskId;
import io.lagdrill.drill.Threshold;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.GroupTally;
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
public record ExpectationChecker(RunView view, Function<List<String>, RiskAssessment> risks) {
  /** Only a recovery can show these. */
  private static final Set<RiskId> OF_A_RECOVERY =
      Set.of(RiskId.DATABASE_BOUND, RiskId.FETCH_STARVED, RiskId.WARM_CACHE);

  private static final List<String> WARM_UP = List.of(Phase.Kind.WARMUP.key());

  public List<Check> checks() {
    return view.drill().expect().stream().map(this::check).toList();
  }

  private Check check(Expectation expectation) {
    List<String> during = expectation.during();
    String text =
        expectation.that().text()
            + (during.isEmpty() ? "" : " during " + String.join(", ", during));
    if (expectation.that() instanceof Expectation.OfSignal claim) {
      return signal(text, claim, view.during(during));
    }
    if (expectation.that() instanceof Expectation.OfResult claim) {
      return result(text, claim, during);
    }
    return risk(text, ((Expectation.NoRisk) expectation.that()).risk(), during);
  }

  private static Check signal(String text, Expectation.OfSignal claim, SeriesSlice rows) {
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
        && view.phases(during).stream().allMatch(record -> record.recovery() == null)) {
      return Check.open(text, "not checked: only a recovery shows it");
    }
    RiskAssessment found = risks.apply(during);
    String lacking = found.unchecked().get(id);
    return lacking != null
        ? Check.open(text, "not checked: " + lacking)
        : found
            .find(id)
            .map(risk -> Check.of(text, 1.0, risk.evidence(), false))
            .orElse(Check.of(text, 0.0, "absent", true));
  }

  private static OptionalDouble statistic(Expectation.OfSignal claim, SeriesSlice rows) {
    boolean databaseRate =
        Signal.named(claim.signal())
            .filter(Signal::ofDatabase)
            .map(Signal::dimension)
            .filter(unit -> unit == Dimension.RATE || unit == Dimension.BYTE_RATE)
            .isPresent();
    DoubleStream values =
        databaseRate
            ? rows.averaged(claim.signal(), RunView.DATABASE_WINDOW_SECONDS)
            : rows.values(claim.signal());
    return switch (claim.statistic()) {
      case MAX -> values.max();
      case MIN -> values.min();
      case MEAN -> rows.mean(claim.signal());
      case P95 -> SeriesSlice.percentile(values, 0.95);
    };
  }

  private Check result(String text, Expectation.OfResult claim, List<String> during) {
    Threshold line = claim.threshold();
    List<PhaseState> phases = view.phases(during);
    if (phases.isEmpty()) {
      return Check.open(text, "no samples");
    }
    List<RecoveryResult> recoveries =
        view.recoveries().stream().filter(one -> phases.contains(one.record())).toList();
    return switch (claim.result()) {
      case RECOVERY_TIME -> recoveryTime(text, line, recoveries);
      case RECOVERY_RATE -> recoveryRate(text, line, recoveries);
      case REBALANCES -> against(text, line, OptionalDouble.of(rebalances(during, phases)));
      case BREAKER_OPENS -> against(text, line, OptionalDouble.of(breakerOpens(during)));
      case THROTTLED -> against(text, line, throttled(phases));
      case REJECTED -> against(text, line, rejected(during, line.dimension() == Dimension.SHARE));
    };
  }

  private static Check recoveryTime(String text, Threshold line, List<RecoveryResult> recoveries) {
    List<RecoveryResult> bound = recoveries.stream().filter(one -> !one.exempt()).toList();
    Optional<RecoveryResult> slowest =
        bound.stream()
            .filter(one -> one.allGroups().disturbedBy() == null)
            .max(RecoveryResult.bySlowness());
    Check check = slowest.map(one -> recoveryTime(text, line, one)).orElse(null);
    Optional<String> disturbance =
        bound.stream().flatMap(one -> Stream.ofNullable(one.allGroups().disturbedBy())).findFirst();
    if (check != null && (check.result() == Verdict.FAIL || disturbance.isEmpty())) {
      return check;
    }
    return Check.open(text, disturbance.map(by -> "disturbed by " + by).orElse("no recovery"));
  }

  /** The true time lies between two bounds, and the claim is settled only if both agree on it. */
  private static Check recoveryTime(String text, Threshold line, RecoveryResult slowest) {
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

  private static Check recoveryRate(String text, Threshold line, List<RecoveryResult> recoveries) {
    List<OptionalDouble> rates =
        recoveries.stream().map(one -> one.allGroups().together().rate()).toList();
    double[] known = rates.stream().flatMapToDouble(OptionalDouble::stream).sorted().toArray();
    OptionalDouble broken = Arrays.stream(known).filter(rate -> !line.holds(rate)).findFirst();
    if (broken.isEmpty() && known.length < rates.size()) {
      return Check.open(text, "unknown: a rate needs 3s of drain by all groups at full speed");
    }
    return against(text, line, broken.isPresent() ? broken : Arrays.stream(known).min());
  }

  private double rebalances(List<String> during, List<PhaseState> phases) {
    List<PhaseState> warmUps = view.phases(WARM_UP);
    return (double)
        view.groups().stream()
            .mapToLong(
                group ->
                    during.isEmpty()
                        ? view.rebalances(group) - view.rebalances(group, warmUps)
                        : view.rebalances(group, phases))
            .sum();
  }

  private double breakerOpens(List<String> during) {
    GroupTally.Counter opens = GroupTally.Counter.BREAKER_OPENS;
    return view.groups().stream()
        .mapToDouble(
            group ->
                during.isEmpty()
                    ? view.total().group(group).count(opens)
                        - view.during(WARM_UP).count(opens, group)
                    : view.during(during).count(opens, group))
        .sum();
  }

  private OptionalDouble throttled(List<PhaseState> phases) {
    double seconds =
        phases.stream().mapToDouble(record -> view.throttled(record).orElse(Double.NaN)).sum();
    return Double.isNaN(seconds) ? OptionalDouble.empty() : OptionalDouble.of(seconds);
  }

  /** A count is that of all groups together, and a share is the worst group's. */
  private OptionalDouble rejected(List<String> during, boolean share) {
    if (during.isEmpty()) {
      return share
          ? new AuditResult(view.stored()).rejectedShare()
          : view.groups().stream()
              .flatMap(group -> view.audit(group).stream())
              .mapToDouble(audit -> (double) requireNonNullElse(audit.rejected(), 0L))
              .reduce(Double::sum);
    }
    SeriesSlice rows = view.during(during);
    DoubleStream counts =
        view.groups().stream()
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

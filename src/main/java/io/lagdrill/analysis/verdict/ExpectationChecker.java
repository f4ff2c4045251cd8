package io.lagdrill.analysis.verdict;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.risk.MissingEvidence;
import io.lagdrill.analysis.risk.RiskAssessment;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.analysis.run.SustainedRate;
import io.lagdrill.analysis.verdict.CheckObservation.Simple;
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
import org.jspecify.annotations.Nullable;

/** Checks one entry of {@code expect} against the run. */
record ExpectationChecker(RunView view, Expectation expectation) {
  /** Only a recovery phase can show these risks. */
  private static final Set<RiskId> RECOVERY_RISKS =
      Set.of(
          RiskId.CANARY_HARMED,
          RiskId.DATABASE_BOUND,
          RiskId.FETCH_STARVED,
          RiskId.WARM_CACHE,
          RiskId.SLOWS_WITH_SIZE,
          RiskId.UNEXPLAINED_STALL);

  private static final List<String> WARM_UP = List.of(Phase.Kind.WARMUP.key());

  /** Runs the check. The function gives the risks of the phases with some names or kinds. */
  Check check(Function<List<String>, RiskAssessment> risksDuring) {
    List<String> during = expectation.during();
    if (expectation.that() instanceof Expectation.OfSignal claim) {
      return signal(claim, view.during(during));
    }
    if (expectation.that() instanceof Expectation.OfResult claim) {
      return result(claim, during);
    }
    return risk(((Expectation.NoRisk) expectation.that()).risk(), during, risksDuring);
  }

  private Check signal(Expectation.OfSignal claim, SeriesSlice rows) {
    Check check = compare(claim.threshold(), statistic(claim, rows));
    boolean causedByStall =
        check.result() == Verdict.FAIL
            && rows.stalledSeconds() > 0
            && compare(claim.threshold(), statistic(claim, rows.withoutStalls())).result()
                != Verdict.FAIL;
    return causedByStall && check.observation() instanceof CheckObservation.Value value
        ? undecided(new CheckObservation.OnlyDuringStall(value))
        : check;
  }

  private Check risk(
      RiskId id, List<String> during, Function<List<String>, RiskAssessment> risksDuring) {
    if (!during.isEmpty()
        && RECOVERY_RISKS.contains(id)
        && view.phases(during).stream().allMatch(phase -> phase.recovery() == null)) {
      return undecided(Simple.RISK_NEEDS_RECOVERY);
    }
    RiskAssessment risks = risksDuring.apply(during);
    MissingEvidence missing = risks.unchecked().get(id);
    if (missing != null) {
      return undecided(new CheckObservation.RiskUnchecked(missing));
    }
    return risks
        .find(id)
        .map(risk -> decided(1.0, new CheckObservation.RiskRaised(risk), false))
        .orElse(decided(0.0, Simple.RISK_ABSENT, true));
  }

  private static OptionalDouble statistic(Expectation.OfSignal claim, SeriesSlice rows) {
    boolean databaseRate =
        Signal.named(claim.signal())
            .filter(Signal::isDatabaseSignal)
            .map(Signal::dimension)
            .filter(unit -> unit == Dimension.RATE || unit == Dimension.BYTE_RATE)
            .isPresent();
    DoubleStream values =
        databaseRate
            ? rows.movingAverages(claim.signal(), RunView.DATABASE_WINDOW_SECONDS)
            : rows.values(claim.signal());
    return switch (claim.statistic()) {
      case MAX -> values.max();
      case MIN -> values.min();
      case MEAN -> rows.mean(claim.signal());
      case P95 -> SeriesSlice.percentile(values, 0.95);
    };
  }

  private Check result(Expectation.OfResult claim, List<String> during) {
    Threshold threshold = claim.threshold();
    List<PhaseState> phases = view.phases(during);
    if (phases.isEmpty()) {
      return undecided(Simple.NO_SAMPLES);
    }
    List<RecoveryResult> recoveries =
        view.recoveries().stream().filter(one -> phases.contains(one.phaseState())).toList();
    return switch (claim.result()) {
      case RECOVERY_TIME -> recoveryTime(threshold, recoveries);
      case RECOVERY_RATE -> recoveryRate(threshold, recoveries);
      case REBALANCES -> compare(threshold, OptionalDouble.of(rebalances(during, phases)));
      case BREAKER_OPENS -> compare(threshold, OptionalDouble.of(breakerOpens(during)));
      case THROTTLED -> compare(threshold, throttled(phases));
      case REJECTED ->
          compare(threshold, rejected(during, threshold.dimension() == Dimension.SHARE));
    };
  }

  private Check recoveryTime(Threshold threshold, List<RecoveryResult> recoveries) {
    List<RecoveryResult> judged = recoveries.stream().filter(one -> !one.exempt()).toList();
    Optional<RecoveryResult> slowest =
        judged.stream()
            .filter(one -> one.allGroups().disturbedBy() == null)
            .max(RecoveryResult.bySlowness());
    Check check = slowest.map(one -> recoveryTime(threshold, one)).orElse(null);
    Optional<String> disturbance =
        judged.stream()
            .flatMap(one -> Stream.ofNullable(one.allGroups().disturbedBy()))
            .findFirst();
    if (check != null && (check.result() == Verdict.FAIL || disturbance.isEmpty())) {
      return check;
    }
    return undecided(
        disturbance
            .<CheckObservation>map(CheckObservation.Disturbed::new)
            .orElse(Simple.NO_RECOVERY));
  }

  /** The true time lies between two bounds, and the claim is decided only if both agree on it. */
  private Check recoveryTime(Threshold threshold, RecoveryResult slowest) {
    boolean holds =
        threshold.holds(slowest.caughtUp() ? slowest.seconds() : Double.POSITIVE_INFINITY);
    if (threshold.holds(slowest.minSeconds()) != holds) {
      return undecided(new CheckObservation.UncertainTime(slowest));
    }
    return slowest.caughtUp()
        ? compare(threshold, OptionalDouble.of(slowest.seconds()))
        : decided(null, new CheckObservation.StillBehind(slowest), holds);
  }

  private Check recoveryRate(Threshold threshold, List<RecoveryResult> recoveries) {
    List<OptionalDouble> rates =
        recoveries.stream()
            .map(RecoveryResult::phaseState)
            .distinct()
            .map(phase -> SustainedRate.combined(view, phase))
            .toList();
    double[] known = rates.stream().flatMapToDouble(OptionalDouble::stream).sorted().toArray();
    OptionalDouble failing =
        Arrays.stream(known).filter(rate -> !threshold.holds(rate)).findFirst();
    if (failing.isEmpty() && known.length < rates.size()) {
      return undecided(Simple.RECOVERY_RATE_UNKNOWN);
    }
    return compare(threshold, failing.isPresent() ? failing : Arrays.stream(known).min());
  }

  private double rebalances(List<String> during, List<PhaseState> phases) {
    List<PhaseState> warmUps = view.phases(WARM_UP);
    return (double)
        view.groups().stream()
            .mapToLong(group ->
                during.isEmpty()
                    ? view.rebalances(group) - view.rebalances(group, warmUps)
                    : view.rebalances(group, phases))
            .sum();
  }

  private double breakerOpens(List<String> during) {
    GroupTally.Counter opens = GroupTally.Counter.BREAKER_OPENS;
    return view.groups().stream()
        .mapToDouble(group ->
            during.isEmpty()
                ? view.total().group(group).count(opens) - view.during(WARM_UP).count(opens, group)
                : view.during(during).count(opens, group))
        .sum();
  }

  private OptionalDouble throttled(List<PhaseState> phases) {
    double seconds =
        phases.stream().mapToDouble(phase -> view.throttledSeconds(phase).orElse(Double.NaN)).sum();
    return Double.isNaN(seconds) ? OptionalDouble.empty() : OptionalDouble.of(seconds);
  }

  /** Returns the rejected messages of all groups together, or the share of the worst group. */
  private OptionalDouble rejected(List<String> during, boolean share) {
    if (during.isEmpty()) {
      AuditResult audit = new AuditResult(view.stored());
      return share
          ? audit.rejectedShare()
          : audit.audited().stream()
              .mapToDouble(group -> (double) requireNonNullElse(group.counts().rejected(), 0L))
              .reduce(Double::sum);
    }
    SeriesSlice rows = view.during(during);
    DoubleStream counts =
        view.groups().stream()
            .mapToDouble(group ->
                rows.count(GroupTally.Counter.REJECTED, group)
                    / (share ? Math.max(1, rows.count(GroupTally.Counter.DRAINED, group)) : 1));
    return share ? counts.max() : counts.reduce(Double::sum);
  }

  private Check compare(Threshold threshold, OptionalDouble observed) {
    if (observed.isEmpty()) {
      return undecided(Simple.NO_SAMPLES);
    }
    double value = observed.getAsDouble();
    boolean relative =
        expectation.that().text().contains("%") && threshold.dimension() != Dimension.SHARE;
    return decided(
        value, new CheckObservation.Value(value, threshold, relative), threshold.holds(value));
  }

  private Check decided(@Nullable Double observed, CheckObservation observation, boolean holds) {
    return Check.of(new Check.Expected(expectation), observed, observation, holds);
  }

  private Check undecided(CheckObservation why) {
    return Check.undecided(new Check.Expected(expectation), why);
  }
}

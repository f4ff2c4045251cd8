package io.lagdrill.analysis;

import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.RiskId;
import io.lagdrill.drill.Threshold;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Dimension;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Holds the entries of {@code expect} against the run. */
record Expectations(Facts facts, Risks risks) {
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
      return against(text, claim.threshold(), statistic(claim, facts.during(during)));
    }
    if (expectation.that() instanceof Expectation.OfResult claim) {
      return result(text, claim, during);
    }
    RiskId id = ((Expectation.NoRisk) expectation.that()).risk();
    String lacking = risks.unchecked().get(id);
    return lacking != null
        ? Check.open(text, "not checked: " + lacking)
        : risks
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
    List<PhaseRecord> phases =
        facts.phases().stream()
            .filter(record -> during.isEmpty() || Facts.covers(during, facts.phaseOf(record)))
            .toList();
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
      case THROTTLED ->
          against(text, line, OptionalDouble.of(facts.state().orElseThrow().throttled()));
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

  /** Of a group that is still behind, only a least time is known. */
  private static Check recoveryTime(String text, Threshold line, Recovery slowest) {
    if (slowest.caughtUp()) {
      return against(text, line, OptionalDouble.of(slowest.spent()));
    }
    boolean holds = line.holds(Double.POSITIVE_INFINITY);
    return line.holds(slowest.spent()) == holds
        ? Check.of(text, null, slowest.outcome(), holds)
        : Check.open(text, slowest.outcome());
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
    if (during.isEmpty()) {
      return facts.groups().stream().mapToInt(facts::rebalances).sum();
    }
    return (double)
        facts.run().events().stream()
            .filter(event -> event.type() == Event.Type.REBALANCE)
            .filter(
                event ->
                    phases.stream()
                        .anyMatch(
                            in -> event.elapsed() > in.start() && event.elapsed() <= in.end()))
            .count();
  }

  private double breakerOpens(List<String> during) {
    GroupTally.Counter opens = GroupTally.Counter.BREAKER_OPENS;
    return facts.groups().stream()
        .mapToDouble(
            group ->
                during.isEmpty()
                    ? (double) facts.total().group(group).count(opens)
                    : facts.during(during).count(opens, group))
        .sum();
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

package io.lagdrill.plan;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.plan.PhaseEstimator.PhaseEstimate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Whether guards and expectations have a source, and whether the drill itself settles them. */
final class GuardPreflight {
  private GuardPreflight() {}

  /** Whether lagdrill's own producers, consumers and sinks measure a signal. */
  static boolean ofClients(String signal) {
    return Signal.named(signal).filter(known -> known.source().alwaysAvailable()).isPresent();
  }

  /** The signals that guards and expectations name. */
  static Stream<String> signalsOf(Drill drill) {
    return Stream.concat(
        drill.guards().stream().map(guard -> guard.when().signal()),
        drill.expect().stream()
            .map(Expectation::that)
            .filter(Expectation.OfSignal.class::isInstance)
            .map(claim -> ((Expectation.OfSignal) claim).signal()));
  }

  static void check(
      Drill drill, PhaseEstimator estimator, Predicate<String> sourced, PlanFindings findings) {
    Predicate<String> missing = signal -> !ofClients(signal) && !sourced.test(signal);
    for (Guard guard : drill.guards()) {
      String signal = guard.when().signal();
      if (missing.test(signal)) {
        findings.refuse(
            "a guard watches %s, which has no source; %s", signal, sourceOf(drill, signal));
      }
      List<PhaseEstimate> watched =
          estimator.phases().stream().filter(estimate -> guard.watches(estimate.phase())).toList();
      whyIdle(drill, guard, watched, estimator)
          .ifPresent(
              why ->
                  findings.warn("the guard \"%s\" can do nothing: %s", guard.when().text(), why));
      for (PhaseEstimate estimate : watched) {
        OptionalDouble value = byDesign(drill, signal, estimate, guard.when().upper());
        if (value.isPresent()
            && guard.when().threshold().holds(value.getAsDouble())
            && Seconds.of(guard.held()) < estimate.seconds()) {
          findings.warn(
              "the guard \"%s\" must fire: in %s the drill itself takes it to %s",
              guard.when().text(),
              estimate.phase().name(),
              guard.when().threshold().dimension().format(value.getAsDouble()));
          break;
        }
      }
    }
    for (Expectation expectation : drill.expect()) {
      if (expectation.that() instanceof Expectation.OfSignal claim
          && missing.test(claim.signal())) {
        findings.warn(
            "\"%s\" will leave the drill inconclusive, since %s has no source; %s",
            claim.text(), claim.signal(), sourceOf(drill, claim.signal()));
      }
    }
  }

  private static String sourceOf(Drill drill, String name) {
    Signal signal = Signal.named(name).orElse(null);
    if (signal == null) {
      return "its entry in metrics.signals gave no value";
    }
    if (signal.ofDatabase()) {
      return drill.writesToDatabase()
          ? "the database does not show it to this user, as it would to a member of pg_monitor"
          : "no group writes to a database";
    }
    return "it takes metrics.node_exporters, metrics.prometheus or metrics.jmx, answering for every"
        + " broker";
  }

  private static Optional<String> whyIdle(
      Drill drill, Guard guard, List<PhaseEstimate> watched, PhaseEstimator estimator) {
    double longest =
        watched.stream()
            .mapToDouble(
                estimate ->
                    estimate.phase() instanceof Phase.Recovery
                        ? estimate.schedule().timeout()
                        : estimate.seconds())
            .sum();
    if (Seconds.of(guard.held()) > longest && watched.stream().noneMatch(PhaseEstimate::assumed)) {
      return Optional.of(
          "it must hold for %s, and its phases last %s"
              .formatted(HumanFormat.duration(guard.held()), HumanFormat.seconds(longest)));
    }
    double messages = estimator.sum(PhaseEstimate::messages);
    if (Signal.named(guard.when().signal()).equals(Optional.of(Signal.LAG))
        && guard.when().upper()
        && guard.when().threshold().line() > messages
        && estimator.phases().stream().noneMatch(PhaseEstimate::assumed)) {
      return Optional.of("the whole drill has " + HumanFormat.count(messages) + " messages");
    }
    return Optional.ofNullable(
        switch (guard.then()) {
          case HOLD_LOAD, THROTTLE_LOAD ->
              watched.stream().allMatch(estimate -> estimate.messages() == 0)
                  ? "its phases have no load"
                  : null;
          case THROTTLE_DRAIN ->
              drill.groups().values().stream().allMatch(Group::isExternal)
                  ? "lagdrill runs none of the groups"
                  : watched.stream().allMatch(GuardPreflight::standsStill)
                      ? "no consumer runs in its phases"
                      : null;
          case DEGRADE ->
              drill.phases().stream().anyMatch(Phase.Recovery.class::isInstance)
                  ? null
                  : "the drill has no recovery";
          case WARN, ABORT -> null;
        });
  }

  private static boolean standsStill(PhaseEstimate estimate) {
    return estimate.phase() instanceof Phase.Backlog backlog
        && backlog.consumers().activity() != ConsumerActivity.RUNNING;
  }

  /**
   * A value that the signal must reach in a phase, upwards or downwards, whatever the servers do.
   */
  private static OptionalDouble byDesign(
      Drill drill, String name, PhaseEstimate estimate, boolean upwards) {
    Signal signal = Signal.named(name).orElse(null);
    if (signal == null || (estimate.assumed() && signal != Signal.LAG)) {
      return OptionalDouble.empty();
    }
    Map<String, Double> shares = estimate.shares();
    Collection<String> groups =
        Signal.groupOf(name).<Collection<String>>map(List::of).orElse(drill.groups().keySet());
    DoubleStream inflows =
        groups.stream().mapToDouble(group -> estimate.rate() * drill.shareOf(group, shares));
    boolean still = standsStill(estimate);
    return switch (signal) {
      case LOAD_RATE -> OptionalDouble.of(estimate.rate());
      case LOAD_BYTES -> OptionalDouble.of(estimate.rate() * drill.workload().meanBytes(shares));
      case LAG ->
          upwards
              ? groups.stream().mapToDouble(group -> estimate.lags().getOrDefault(group, 0.0)).max()
              : OptionalDouble.empty();
      case LAG_GROWTH -> still ? inflows.max() : OptionalDouble.empty();
      case LAG_AGE ->
          still && upwards ? OptionalDouble.of(estimate.seconds()) : OptionalDouble.empty();
      case DRAIN_RATE, DRAIN_BYTES -> still ? OptionalDouble.of(0) : OptionalDouble.empty();
      case DB_ROWS, DB_QPS ->
          upwards && !(estimate.phase() instanceof Phase.Backlog)
              ? OptionalDouble.of(estimate.rate() * writes(drill, shares, signal == Signal.DB_QPS))
              : OptionalDouble.empty();
      default -> OptionalDouble.empty();
    };
  }

  /** Rows, or statements, for each message produced. */
  private static double writes(Drill drill, Map<String, Double> shares, boolean statements) {
    return drill.groups().keySet().stream()
        .filter(name -> drill.group(name).writesToDatabase())
        .filter(name -> !statements || drill.group(name).sink().mode().sendsStatementPerMessage())
        .mapToDouble(name -> drill.shareOf(name, shares))
        .sum();
  }
}

package io.lagdrill.plan;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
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

/**
 * Checks that the signals of guards and expectations have a source, and warns of a guard that can
 * have no effect or is certain to fire.
 */
final class GuardPreflight {
  private GuardPreflight() {}

  /** Returns whether lagdrill's own producers, consumers, sinks or canaries measure a signal. */
  static boolean measuredByClients(Drill drill, String signal) {
    return Signal.named(signal).filter(known -> known.source().alwaysAvailable()).isPresent()
        || drill.canaryOf(signal).isPresent();
  }

  /** Returns the signals that guards and expectations name. */
  static Stream<String> signalsOf(Drill drill) {
    return Stream.concat(
        drill.guards().stream().map(guard -> guard.when().signal()),
        drill.expect().stream()
            .map(Expectation::that)
            .filter(Expectation.OfSignal.class::isInstance)
            .map(condition -> ((Expectation.OfSignal) condition).signal()));
  }

  static void check(
      Drill drill, PhaseEstimator estimator, Predicate<String> hasSource, PlanFindings findings) {
    Predicate<String> missing =
        signal -> !measuredByClients(drill, signal) && !hasSource.test(signal);
    for (Guard guard : drill.guards()) {
      String signal = guard.when().signal();
      if (missing.test(signal)) {
        findings.refuse(
            "a guard watches %s, which has no source; %s", signal, whyNoSource(drill, signal));
      }
      List<PhaseEstimate> watched =
          estimator.phases().stream().filter(estimate -> guard.watches(estimate.phase())).toList();
      whyIneffective(drill, guard, watched, estimator)
          .ifPresent(why ->
              findings.warn("the guard \"%s\" can have no effect: %s", guard.when().text(), why));
      for (PhaseEstimate estimate : watched) {
        OptionalDouble value = certainValue(drill, signal, estimate, guard.when().firesAbove());
        if (value.isPresent()
            && guard.when().threshold().holds(value.getAsDouble())
            && Seconds.of(guard.holdDuration()) < estimate.seconds()) {
          findings.warn(
              "the guard \"%s\" must fire: in %s the drill's own settings take the signal to %s",
              guard.when().text(),
              estimate.phase().name(),
              guard.when().threshold().dimension().format(value.getAsDouble()));
          break;
        }
      }
    }
    for (Expectation expectation : drill.expect()) {
      if (expectation.that() instanceof Expectation.OfSignal condition
          && missing.test(condition.signal())) {
        findings.warn(
            "\"%s\" will leave the drill inconclusive, since %s has no source; %s",
            condition.text(), condition.signal(), whyNoSource(drill, condition.signal()));
      }
    }
  }

  private static String whyNoSource(Drill drill, String name) {
    Signal signal = Signal.named(name).orElse(null);
    if (signal == null) {
      return "its entry in metrics.signals gave no value";
    }
    if (signal.isDatabaseSignal()) {
      return drill.usesDatabase()
          ? "this Postgres user cannot read it; a member of pg_monitor can"
          : "no group writes to a database";
    }
    return "it needs metrics.node_exporters, metrics.prometheus or metrics.jmx to cover every"
        + " broker";
  }

  private static Optional<String> whyIneffective(
      Drill drill, Guard guard, List<PhaseEstimate> watched, PhaseEstimator estimator) {
    double watchedSeconds =
        watched.stream()
            .mapToDouble(estimate ->
                estimate.phase().drainsBacklog()
                    ? estimate.schedule().timeoutSeconds()
                    : estimate.seconds())
            .sum();
    if (Seconds.of(guard.holdDuration()) > watchedSeconds
        && watched.stream().noneMatch(PhaseEstimate::assumed)) {
      return Optional.of(
          "its condition must hold for %s, and its phases last %s"
              .formatted(
                  HumanFormat.duration(guard.holdDuration()), HumanFormat.seconds(watchedSeconds)));
    }
    double messages = estimator.sum(PhaseEstimate::messages);
    if (Signal.named(guard.when().signal()).equals(Optional.of(Signal.LAG))
        && guard.when().firesAbove()
        && guard.when().threshold().limit() > messages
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
                  : watched.stream().allMatch(GuardPreflight::consumersHalted)
                      ? "no consumer runs in its phases"
                      : null;
          case DEGRADE ->
              drill.phases().stream().anyMatch(Phase::drainsBacklog)
                  ? null
                  : "the drill has no recovery";
          case WARN, ABORT -> null;
        });
  }

  private static boolean consumersHalted(PhaseEstimate estimate) {
    return estimate.phase() instanceof Phase.Backlog backlog && !backlog.consumers().anyRunning();
  }

  /** Returns a value that a signal must rise or fall to in a phase, whatever the servers do. */
  private static OptionalDouble certainValue(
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
    boolean halted = consumersHalted(estimate);
    return switch (signal) {
      case LOAD_RATE -> OptionalDouble.of(estimate.rate());
      case LOAD_BYTES -> OptionalDouble.of(estimate.rate() * drill.workload().meanBytes(shares));
      case LAG ->
          upwards
              ? groups.stream().mapToDouble(group -> estimate.lags().getOrDefault(group, 0L)).max()
              : OptionalDouble.empty();
      case LAG_GROWTH -> halted ? inflows.max() : OptionalDouble.empty();
      case LAG_AGE ->
          halted && upwards ? OptionalDouble.of(estimate.seconds()) : OptionalDouble.empty();
      case DRAIN_RATE, DRAIN_BYTES -> halted ? OptionalDouble.of(0) : OptionalDouble.empty();
      case DB_ROWS, DB_QPS ->
          upwards && !(estimate.phase() instanceof Phase.Backlog)
              ? OptionalDouble.of(
                  estimate.rate() * writesPerMessage(drill, shares, signal == Signal.DB_QPS))
              : OptionalDouble.empty();
      default -> OptionalDouble.empty();
    };
  }

  /** Returns the rows, or the statements, that the database gets for each message produced. */
  private static double writesPerMessage(
      Drill drill, Map<String, Double> shares, boolean statements) {
    return drill.groups().keySet().stream()
        .filter(name -> drill.group(name).writesToDatabase())
        .filter(name -> !statements || drill.group(name).sink().mode().sendsStatementPerMessage())
        .mapToDouble(name -> drill.shareOf(name, shares))
        .sum();
  }
}

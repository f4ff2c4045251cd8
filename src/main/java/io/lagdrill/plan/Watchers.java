package io.lagdrill.plan;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.plan.Itinerary.Leg;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Whether guards and expectations have a source, and whether the drill itself settles them. */
final class Watchers {
  private Watchers() {}

  /** Whether lagdrill's own producers, consumers and sinks measure a signal. */
  static boolean ofClients(String signal) {
    return Signal.named(signal)
        .filter(known -> known.perGroup() || known.key().matches("(load|client)\\..*"))
        .isPresent();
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
      Drill drill, Itinerary itinerary, Predicate<String> sourced, Findings findings) {
    Predicate<String> missing = signal -> !ofClients(signal) && !sourced.test(signal);
    for (Guard guard : drill.guards()) {
      String signal = guard.when().signal();
      if (missing.test(signal)) {
        findings.refuse(
            "a guard watches %s, which has no source; %s", signal, sourceOf(drill, signal));
      }
      List<Leg> watched =
          itinerary.legs().stream().filter(leg -> guard.watches(leg.phase())).toList();
      whyIdle(drill, guard, watched, itinerary)
          .ifPresent(
              why ->
                  findings.warn("the guard \"%s\" can do nothing: %s", guard.when().text(), why));
      for (Leg leg : watched) {
        OptionalDouble value = byDesign(drill, signal, leg, guard.when().upper());
        if (value.isPresent()
            && guard.when().threshold().holds(value.getAsDouble())
            && Seconds.of(guard.held()) < leg.seconds()) {
          findings.warn(
              "the guard \"%s\" must fire: in %s the drill itself takes it to %s",
              guard.when().text(),
              leg.phase().name(),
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
      Drill drill, Guard guard, List<Leg> watched, Itinerary itinerary) {
    double longest =
        watched.stream()
            .mapToDouble(
                leg ->
                    leg.phase() instanceof Phase.Recovery
                        ? leg.schedule().timeout()
                        : leg.seconds())
            .sum();
    if (Seconds.of(guard.held()) > longest && watched.stream().noneMatch(Leg::assumed)) {
      return Optional.of(
          "it must hold for %s, and its phases last %s"
              .formatted(Human.duration(guard.held()), Human.seconds(longest)));
    }
    double messages = itinerary.sum(Leg::messages);
    if (Signal.named(guard.when().signal()).equals(Optional.of(Signal.LAG))
        && guard.when().upper()
        && guard.when().threshold().line() > messages
        && itinerary.legs().stream().noneMatch(Leg::assumed)) {
      return Optional.of("the whole drill has " + Human.count(messages) + " messages");
    }
    return Optional.ofNullable(
        switch (guard.then()) {
          case HOLD_LOAD, THROTTLE_LOAD ->
              watched.stream().allMatch(leg -> leg.messages() == 0)
                  ? "its phases have no load"
                  : null;
          case THROTTLE_DRAIN ->
              drill.groups().values().stream().allMatch(Group::isExternal)
                  ? "lagdrill runs none of the groups"
                  : watched.stream().allMatch(Watchers::standsStill)
                      ? "no consumer runs in its phases"
                      : null;
          case DEGRADE ->
              drill.phases().stream().anyMatch(Phase.Recovery.class::isInstance)
                  ? null
                  : "the drill has no recovery";
          case WARN, ABORT -> null;
        });
  }

  private static boolean standsStill(Leg leg) {
    return leg.phase() instanceof Phase.Backlog backlog
        && backlog.consumers().activity() != Activity.RUNNING;
  }

  /**
   * A value that the signal must reach in a phase, upwards or downwards, whatever the servers do.
   */
  private static OptionalDouble byDesign(Drill drill, String name, Leg leg, boolean upwards) {
    Signal signal = Signal.named(name).orElse(null);
    if (signal == null || (leg.assumed() && signal != Signal.LAG)) {
      return OptionalDouble.empty();
    }
    Map<String, Double> shares = leg.shares();
    Collection<String> groups =
        Signal.groupOf(name).<Collection<String>>map(List::of).orElse(drill.groups().keySet());
    DoubleStream inflows =
        groups.stream().mapToDouble(group -> leg.rate() * drill.shareOf(group, shares));
    boolean still = standsStill(leg);
    return switch (signal) {
      case LOAD_RATE -> OptionalDouble.of(leg.rate());
      case LOAD_BYTES -> OptionalDouble.of(leg.rate() * drill.workload().meanBytes(shares));
      case LAG ->
          upwards
              ? groups.stream().mapToDouble(group -> leg.lags().getOrDefault(group, 0.0)).max()
              : OptionalDouble.empty();
      case LAG_GROWTH -> still ? inflows.max() : OptionalDouble.empty();
      case LAG_AGE -> still && upwards ? OptionalDouble.of(leg.seconds()) : OptionalDouble.empty();
      case DRAIN_RATE, DRAIN_BYTES -> still ? OptionalDouble.of(0) : OptionalDouble.empty();
      case DB_ROWS, DB_QPS ->
          upwards && !(leg.phase() instanceof Phase.Backlog)
              ? OptionalDouble.of(leg.rate() * writes(drill, shares, signal == Signal.DB_QPS))
              : OptionalDouble.empty();
      default -> OptionalDouble.empty();
    };
  }

  /** Rows, or statements, for each message produced. */
  private static double writes(Drill drill, Map<String, Double> shares, boolean statements) {
    return drill.groups().keySet().stream()
        .filter(name -> drill.group(name).writesToDatabase())
        .filter(name -> !statements || drill.group(name).sink().mode() != SinkSpec.Mode.COPY)
        .mapToDouble(name -> drill.shareOf(name, shares))
        .sum();
  }
}

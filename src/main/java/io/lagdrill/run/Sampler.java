package io.lagdrill.run;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import io.lagdrill.probe.LagReading;
import io.lagdrill.probe.Probes;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Sample;
import io.lagdrill.protocol.Tally;
import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns tallies, lag and the probes' readings into the engine's sample, a tick at a time. */
final class Sampler {
  /** A group counts as paced if its consumers together waited for its cap this share of a tick. */
  private static final double PACED = 0.1;

  private final Drill drill;
  private final Probes probes;
  private final LagSignals lagSignals;
  private final List<DiskEstimate> disks;
  private final Consumer<Event> events;
  private final Map<String, Membership> memberships = new LinkedHashMap<>();

  /** Of each external group: its committed offsets, summed, and when they last moved. */
  private final Map<String, Reading> commits = new HashMap<>();

  private final Map<String, String> told = new HashMap<>();
  private Tally before;
  private double beforeAt;

  Sampler(
      Drill drill,
      Probes probes,
      int brokers,
      Map<String, Integer> rebalances,
      Tally before,
      double now,
      Consumer<Event> events) {
    this.drill = drill;
    this.probes = probes;
    this.events = events;
    this.before = before;
    beforeAt = now;
    lagSignals = new LagSignals(drill, now);
    disks = List.of(DiskEstimate.ofKafka(drill, brokers), DiskEstimate.ofPostgres(drill));
    drill
        .groups()
        .forEach(
            (name, group) ->
                memberships.put(
                    name,
                    new Membership(name, group.isExternal(), rebalances.getOrDefault(name, 0))));
  }

  /** Notes the order that is about to be carried out. */
  void expect(Order order, double now) {
    memberships.forEach((name, membership) -> membership.expect(order.group(name), now));
  }

  void newPhase() {
    lagSignals.newPhase();
  }

  /** The groups that are still forming. */
  List<String> unready() {
    return memberships.entrySet().stream()
        .filter(group -> !group.getValue().ready())
        .map(Map.Entry::getKey)
        .toList();
  }

  Map<String, Integer> rebalances() {
    Map<String, Integer> counts = new LinkedHashMap<>();
    memberships.forEach((name, membership) -> counts.put(name, membership.rebalances()));
    return counts;
  }

  /** {@code stalled} is how long this process stood still since the last sample. */
  Sample take(Tally tally, LagReading lags, double now, boolean faulted, double stalled) {
    Map<String, Reading> readings = new HashMap<>(probes.readings());
    Set<String> blind = new HashSet<>(probes.blind());
    Set<String> unread = probes.signals();
    unread.addAll(lagSignals.signals());
    if (stalled > 0) {
      readings.put(Gauge.STALL.key(), Reading.at(stalled, now));
      events.accept(
          new Event(
              now, Event.Type.NOTE, "lagdrill itself stood still for " + Human.seconds(stalled)));
    }
    ClientSignals clients = new ClientSignals(drill, before, tally, beforeAt, now);
    clients.addTo(readings);
    lagSignals.addTo(readings, blind, lags, now);
    blind.removeAll(readings.keySet());
    unread.removeAll(readings.keySet());
    disks.forEach(disk -> disk.addTo(readings, tally, now));
    Map<String, Sample.Draining> groups = new LinkedHashMap<>();
    memberships.forEach(
        (name, membership) -> {
          membership
              .observe(
                  lags.members().get(name),
                  tally.group(name).count(GroupTally.Counter.ASSIGNMENTS),
                  now)
              .ifPresent(events);
          groups.put(name, draining(name, clients, lags, membership.formed(), readings));
          narrate(name, clients);
        });
    Arrays.stream(Signal.values())
        .filter(signal -> signal.perGroup() && !signal.key().startsWith("lag"))
        .forEach(signal -> combine(signal, readings));
    LoadTally load = tally.load();
    tellOnce("", load.lastError(), Event.Type.NOTE, "sends fail, and count as unconfirmed: ", now);
    Sample.Sending sending =
        new Sample.Sending(
            load.acknowledged().messages() - before.load().acknowledged().messages(),
            load.shortfall() - before.load().shortfall(),
            load.sent(),
            lags.settledBefore());
    Sample sample =
        new Sample(now, now - beforeAt, readings, unread, blind, sending, groups, faulted);
    before = tally;
    beforeAt = now;
    return sample;
  }

  private Sample.Draining draining(
      String name,
      ClientSignals clients,
      LagReading lags,
      boolean formed,
      Map<String, Reading> readings) {
    double now = clients.to();
    LagReading.Lag lag = LagSignals.fresh(lags, now).get(name);
    List<String> topics = drill.topicsOf(name);
    long inflow =
        clients.now().load().acknowledged(topics).messages()
            - before.load().acknowledged(topics).messages();
    GroupTally.Levels levels = clients.now().group(name).levels();
    long drained = clients.more(name, GroupTally.Counter.DRAINED);
    double lastCommit = Math.max(0, now - levels.sinceCommit());
    if (drill.group(name).isExternal() && lag != null) {
      Reading seen = Reading.at((double) lag.committed(), lags.elapsed());
      Reading last = commits.merge(name, seen, (was, is) -> was);
      drained = Math.max(0, (long) (seen.value() - last.value()));
      lastCommit = drained > 0 ? seen.to() : last.to();
      commits.put(name, Reading.at(seen.value(), lastCommit));
      readings.put(
          Signal.DRAIN_RATE.key(name), new Reading(drained / (now - beforeAt), beforeAt, now));
    }
    boolean tripped =
        levels.breakerOpen()
            || before.group(name).levels().breakerOpen()
            || clients.more(name, GroupTally.Counter.FAILED_WRITES) > 0;
    return new Sample.Draining(
        lag == null ? null : lag.total(),
        drained,
        inflow,
        formed || drill.group(name).isExternal(),
        tripped,
        clients.more(name, GroupTally.Counter.PACED_NANOS) / 1e9 > PACED * (now - beforeAt),
        lastCommit);
  }

  /** Rates are summed over the groups; anything else is the worst group's. */
  private void combine(Signal signal, Map<String, Reading> readings) {
    boolean summed = signal == Signal.DRAIN_RATE || signal == Signal.DRAIN_BYTES;
    if (signal == Signal.DRAIN_RATE
        && drill.groups().keySet().stream()
            .anyMatch(name -> !readings.containsKey(signal.key(name)))) {
      // The sum is unknown while an external group's part of it is.
      return;
    }
    drill.groups().keySet().stream()
        .flatMap(name -> Stream.ofNullable(readings.get(signal.key(name))))
        .reduce(
            (one, other) ->
                new Reading(
                    summed ? one.value() + other.value() : Math.max(one.value(), other.value()),
                    one.from(),
                    one.to()))
        .ifPresent(reading -> readings.put(signal.key(), reading));
  }

  private void narrate(String name, ClientSignals clients) {
    double now = clients.to();
    GroupTally.Levels levels = clients.now().group(name).levels();
    boolean opened = clients.more(name, GroupTally.Counter.BREAKER_OPENS) > 0;
    if (opened) {
      events.accept(
          new Event(
              now,
              Event.Type.BREAKER,
              "the breaker of %s opens: %s"
                  .formatted(name, requireNonNullElse(levels.trouble(), "writes are slow"))));
    }
    if (!levels.breakerOpen() && (opened || before.group(name).levels().breakerOpen())) {
      events.accept(new Event(now, Event.Type.BREAKER, "the breaker of " + name + " closes"));
    }
    long vanished = clients.more(name, GroupTally.Counter.VANISHED);
    if (vanished > 0) {
      events.accept(
          new Event(
              now,
              Event.Type.NOTE,
              "%s messages were deleted from Kafka before %s read them"
                  .formatted(Human.exact(vanished), name)));
    }
    tellOnce(
        name,
        clients.more(name, GroupTally.Counter.FOREIGN) > 0
            ? "records that the drill did not send"
            : null,
        Event.Type.NOTE,
        name + " passes over ",
        now);
  }

  private void tellOnce(
      String about, @Nullable String what, Event.Type type, String lead, double now) {
    if (what != null && told.putIfAbsent(about, what) == null) {
      events.accept(new Event(now, type, lead + what));
    }
  }
}

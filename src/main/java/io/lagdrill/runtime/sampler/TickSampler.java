package io.lagdrill.runtime.sampler;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.runtime.probe.LagReading;
import io.lagdrill.runtime.probe.SourcePoller;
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
public final class TickSampler {
  /** A group counts as paced if its consumers together waited for its cap this share of a tick. */
  private static final double PACED = 0.1;

  private final Drill drill;
  private final SourcePoller poller;
  private final LagSignals lagSignals;
  private final List<DiskGrowthEstimator> disks;
  private final Consumer<TimelineEvent> events;
  private final Map<String, RebalanceDetector> memberships = new LinkedHashMap<>();

  /** Of each external group: its committed offsets, summed, and when they last moved. */
  private final Map<String, Reading> commits = new HashMap<>();

  private final Map<String, String> told = new HashMap<>();
  private Tally before;
  private double beforeAt;

  public TickSampler(
      Drill drill,
      SourcePoller poller,
      int brokers,
      Map<String, Integer> rebalances,
      Tally before,
      double now,
      Consumer<TimelineEvent> events) {
    this.drill = drill;
    this.poller = poller;
    this.events = events;
    this.before = before;
    beforeAt = now;
    lagSignals = new LagSignals(drill, now);
    disks =
        List.of(DiskGrowthEstimator.ofKafka(drill, brokers), DiskGrowthEstimator.ofPostgres(drill));
    drill
        .groups()
        .forEach(
            (name, group) ->
                memberships.put(
                    name,
                    new RebalanceDetector(
                        name, group.isExternal(), rebalances.getOrDefault(name, 0))));
  }

  /** Notes the order that is about to be carried out. */
  public void expect(Order order, double now) {
    memberships.forEach((name, detector) -> detector.expect(order.group(name), now));
  }

  public void newPhase() {
    lagSignals.newPhase();
  }

  /** The groups that are still forming. */
  public List<String> unready() {
    return memberships.entrySet().stream()
        .filter(group -> !group.getValue().ready())
        .map(Map.Entry::getKey)
        .toList();
  }

  public Map<String, Integer> rebalances() {
    Map<String, Integer> counts = new LinkedHashMap<>();
    memberships.forEach((name, detector) -> counts.put(name, detector.rebalances()));
    return counts;
  }

  /** {@code stalled} is how long this process stood still since the last sample. */
  public TickSample take(
      Tally tally, LagReading lags, double now, boolean faulted, double stalled) {
    Map<String, Reading> readings = new HashMap<>(poller.readings());
    Set<String> blind = new HashSet<>(poller.blind());
    Set<String> unread = poller.signals();
    unread.addAll(lagSignals.signals());
    if (stalled > 0) {
      readings.put(Gauge.STALL.key(), Reading.at(stalled, now));
      events.accept(
          new TimelineEvent(
              now,
              TimelineEvent.Type.NOTE,
              "lagdrill itself stood still for " + HumanFormat.seconds(stalled)));
    }
    ClientSignals clients = new ClientSignals(drill, before, tally, beforeAt, now);
    clients.addTo(readings);
    lagSignals.addTo(readings, blind, lags, now);
    blind.removeAll(readings.keySet());
    unread.removeAll(readings.keySet());
    disks.forEach(disk -> disk.addTo(readings, tally, now));
    Map<String, TickSample.GroupSample> groups = new LinkedHashMap<>();
    memberships.forEach(
        (name, detector) -> {
          detector
              .observe(
                  lags.members().get(name),
                  tally.group(name).count(GroupTally.Counter.ASSIGNMENTS),
                  now)
              .ifPresent(events);
          groups.put(name, draining(name, clients, lags, detector.formed(), readings));
          narrate(name, clients);
        });
    Arrays.stream(Signal.values())
        .filter(signal -> signal.perGroup() && signal.source() != Signal.Source.OFFSETS)
        .forEach(signal -> combine(signal, readings));
    LoadTally load = tally.load();
    tellOnce(
        "",
        load.lastError(),
        TimelineEvent.Type.NOTE,
        "sends fail, and count as unconfirmed: ",
        now);
    TickSample.LoadSample sending =
        new TickSample.LoadSample(
            load.acknowledged().messages() - before.load().acknowledged().messages(),
            load.shortfall() - before.load().shortfall(),
            load.sent(),
            lags.settledBefore());
    TickSample sample =
        new TickSample(now, now - beforeAt, readings, unread, blind, sending, groups, faulted);
    before = tally;
    beforeAt = now;
    return sample;
  }

  private TickSample.GroupSample draining(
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
    return new TickSample.GroupSample(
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
    boolean summed = signal.scope() == Signal.Scope.GROUP_SUM;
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
          new TimelineEvent(
              now,
              TimelineEvent.Type.BREAKER,
              "the breaker of %s opens: %s"
                  .formatted(name, requireNonNullElse(levels.trouble(), "writes are slow"))));
    }
    if (!levels.breakerOpen() && (opened || before.group(name).levels().breakerOpen())) {
      events.accept(
          new TimelineEvent(now, TimelineEvent.Type.BREAKER, "the breaker of " + name + " closes"));
    }
    long vanished = clients.more(name, GroupTally.Counter.VANISHED);
    if (vanished > 0) {
      events.accept(
          new TimelineEvent(
              now,
              TimelineEvent.Type.NOTE,
              "%s messages were deleted from Kafka before %s read them"
                  .formatted(HumanFormat.exact(vanished), name)));
    }
    tellOnce(
        name,
        clients.more(name, GroupTally.Counter.FOREIGN) > 0
            ? "records that the drill did not send"
            : null,
        TimelineEvent.Type.NOTE,
        name + " passes over ",
        now);
  }

  private void tellOnce(
      String about, @Nullable String what, TimelineEvent.Type type, String lead, double now) {
    if (what != null && told.putIfAbsent(about, what) == null) {
      events.accept(new TimelineEvent(now, type, lead + what));
    }
  }
}

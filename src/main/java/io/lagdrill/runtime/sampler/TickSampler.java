package io.lagdrill.runtime.sampler;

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
import io.lagdrill.runtime.canary.Canaries;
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

/** Turns tallies, lag and the probes' readings into one {@link TickSample} for each tick. */
public final class TickSampler {
  /** A group counts as limited by its cap if its consumers' waits add up to this part of a tick. */
  private static final double MIN_CAP_WAIT_FRACTION = 0.1;

  private final Drill drill;
  private final SourcePoller poller;
  private final Canaries canaries;
  private final LagSignals lagSignals;
  private final List<DiskGrowthEstimator> disks;
  private final Consumer<TimelineEvent> events;
  private final Map<String, RebalanceDetector> detectors = new LinkedHashMap<>();

  /** This holds the sum of each external group's committed offsets, and when it last changed. */
  private final Map<String, Reading> externalCommits = new HashMap<>();

  private final ClientEventReporter clientEvents;
  private Tally before;
  private double beforeAt;

  public TickSampler(
      Drill drill,
      SourcePoller poller,
      Canaries canaries,
      int brokers,
      Map<String, Integer> rebalances,
      Tally before,
      double now,
      Consumer<TimelineEvent> events) {
    this.drill = drill;
    this.poller = poller;
    this.canaries = canaries;
    this.events = events;
    clientEvents = new ClientEventReporter(events);
    this.before = before;
    beforeAt = now;
    lagSignals = new LagSignals(drill, now);
    disks =
        List.of(DiskGrowthEstimator.ofKafka(drill, brokers), DiskGrowthEstimator.ofPostgres(drill));
    drill
        .groups()
        .forEach((name, group) ->
            detectors.put(
                name,
                new RebalanceDetector(name, group.isExternal(), rebalances.getOrDefault(name, 0))));
  }

  /** Records the order that is about to be carried out, so that its rebalances count as planned. */
  public void expect(Order order, double now) {
    detectors.forEach((name, detector) -> detector.expect(order.group(name), now));
  }

  public void newPhase() {
    lagSignals.newPhase();
  }

  /** Returns the groups that are still forming. */
  public List<String> formingGroups() {
    return detectors.entrySet().stream()
        .filter(group -> !group.getValue().ready())
        .map(Map.Entry::getKey)
        .toList();
  }

  public Map<String, Integer> rebalances() {
    Map<String, Integer> counts = new LinkedHashMap<>();
    detectors.forEach((name, detector) -> counts.put(name, detector.rebalances()));
    return counts;
  }

  /**
   * Returns the sample for the tick that ends now.
   *
   * @param stalledSeconds how long this process was frozen since the last sample
   */
  public TickSample take(
      Tally tally, LagReading lags, double now, boolean faultActive, double stalledSeconds) {
    Map<String, Reading> readings = new HashMap<>(poller.readings());
    readings.putAll(canaries.tick(now));
    Set<String> stale = new HashSet<>(poller.blindSignals());
    Set<String> unread = poller.signals();
    unread.addAll(lagSignals.signals());
    if (stalledSeconds > 0) {
      readings.put(Gauge.STALL.key(), Reading.at(stalledSeconds, now));
      events.accept(
          new TimelineEvent(
              now,
              TimelineEvent.Type.NOTE,
              "lagdrill itself stood still for " + HumanFormat.seconds(stalledSeconds)));
    }
    ClientSignals clients = new ClientSignals(drill, before, tally, beforeAt, now);
    clients.addTo(readings);
    lagSignals.addTo(readings, stale, lags, now);
    stale.removeAll(readings.keySet());
    unread.removeAll(readings.keySet());
    disks.forEach(disk -> disk.addTo(readings, tally, now));
    Map<String, TickSample.GroupSample> groups = new LinkedHashMap<>();
    detectors.forEach((name, detector) -> {
      detector
          .observe(
              lags.members().get(name),
              tally.group(name).count(GroupTally.Counter.ASSIGNMENTS),
              now)
          .ifPresent(events);
      groups.put(name, groupSample(name, clients, lags, detector.formed(), readings));
      clientEvents.reportGroup(name, clients);
    });
    Arrays.stream(Signal.values())
        .filter(signal -> signal.perGroup() && signal.source() != Signal.Source.OFFSETS)
        .forEach(signal -> combine(signal, readings));
    LoadTally load = tally.load();
    clientEvents.reportLoad(load, now);
    TickSample.LoadSample loadSample =
        new TickSample.LoadSample(
            load.acknowledged().messages() - before.load().acknowledged().messages(),
            load.shortfall() - before.load().shortfall(),
            load.sent(),
            lags.settledBefore());
    TickSample sample =
        new TickSample(
            now, now - beforeAt, readings, unread, stale, loadSample, groups, faultActive);
    before = tally;
    beforeAt = now;
    return sample;
  }

  private TickSample.GroupSample groupSample(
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
    GroupTally.Gauges levels = clients.now().group(name).gauges();
    long drained = clients.increase(name, GroupTally.Counter.DRAINED);
    double lastCommit = Math.max(0, now - levels.sinceCommit());
    if (drill.group(name).isExternal() && lag != null) {
      Reading seen = Reading.at((double) lag.committed(), lags.elapsed());
      Reading last = externalCommits.merge(name, seen, (was, is) -> was);
      drained = Math.max(0, (long) (seen.value() - last.value()));
      lastCommit = drained > 0 ? seen.to() : last.to();
      externalCommits.put(name, Reading.at(seen.value(), lastCommit));
      readings.put(
          Signal.DRAIN_RATE.key(name), new Reading(drained / (now - beforeAt), beforeAt, now));
    }
    boolean breakerTripped =
        levels.breakerOpen()
            || before.group(name).gauges().breakerOpen()
            || clients.increase(name, GroupTally.Counter.FAILED_WRITES) > 0;
    return new TickSample.GroupSample(
        lag == null ? null : lag.total(),
        drained,
        inflow,
        formed || drill.group(name).isExternal(),
        breakerTripped,
        clients.increase(name, GroupTally.Counter.PACED_NANOS) / 1e9
            > MIN_CAP_WAIT_FRACTION * (now - beforeAt),
        lastCommit);
  }

  /** Adds a signal's overall reading: the groups' sum for a rate, and otherwise their maximum. */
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
        .reduce((one, other) ->
            new Reading(
                summed ? one.value() + other.value() : Math.max(one.value(), other.value()),
                one.from(),
                one.to()))
        .ifPresent(reading -> readings.put(signal.key(), reading));
  }
}

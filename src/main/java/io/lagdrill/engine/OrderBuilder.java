package io.lagdrill.engine;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Works out the order for the next tick from the phase, the guards and the steering. */
final class OrderBuilder {
  private final PhaseSchedule schedule;
  private final PhaseState record;
  private final GuardSet guards;
  private final OperatorOverrides overrides;
  private final TickSample sample;
  private final Map<String, Double> diskCaps;
  private final List<String> ramped = new ArrayList<>();

  OrderBuilder(
      PhaseSchedule schedule,
      PhaseState record,
      GuardSet guards,
      DiskProtection disk,
      OperatorOverrides overrides,
      TickSample sample) {
    this.schedule = schedule;
    this.record = record;
    this.guards = guards;
    this.overrides = overrides;
    this.sample = sample;
    diskCaps = disk.caps(schedule.drill(), sample);
  }

  /**
   * The order.
   *
   * @param lastQuota the quota so far in this phase, which never falls while consumers stand still
   */
  Order order(long lastQuota) {
    RecoveryState recovery = record.recovery();
    double planned =
        recovery != null && recovery.degraded()
            ? 0
            : schedule.rate(record.clock(), record.fromRate());
    double wanted = Math.min(planned, guards.loadCap());
    double rate = underRamps(ThrottledFlows.LOAD, wanted);
    long quota =
        BacklogTarget.of(schedule)
            .map(
                target ->
                    Math.max(
                        target.quota(sample).orElse(lastQuota), target.draining() ? 0 : lastQuota))
            .orElse(LoadOrder.NO_QUOTA);
    LoadOrder load =
        Double.isInfinite(wanted) && Double.isFinite(rate) && rate > 0
            ? new LoadOrder(wanted, quota, schedule.shares(), rate)
            : new LoadOrder(rate, quota, schedule.shares());
    Map<String, GroupOrder> groups = new LinkedHashMap<>();
    schedule
        .drill()
        .groups()
        .keySet()
        .forEach(name -> groups.put(name, group(name, load.perSecond())));
    Order order = new Order(load, groups);
    return overrides.paused() ? order.halted() : order;
  }

  /** Those whose cap in the order is a ramp's or disk protection's. */
  List<String> ramped() {
    return List.copyOf(ramped);
  }

  private double underRamps(String key, double cap) {
    double ceiling =
        Math.min(guards.rampCap(key), diskCaps.getOrDefault(key, Double.POSITIVE_INFINITY));
    if (ceiling < cap) {
      ramped.add(key);
    }
    return Math.min(cap, ceiling);
  }

  private GroupOrder group(String name, double load) {
    GroupSettings groupSettings = overrides.group(name);
    ConsumerActivity activity = ConsumerActivity.RUNNING;
    double cap = Math.min(groupSettings.maxRate(), guards.drainCap(name));
    RecoveryState recovery = record.recovery();
    if (schedule.phase() instanceof Phase.Backlog backlog) {
      activity = backlog.consumers().activity();
      if (activity == ConsumerActivity.RUNNING) {
        cap =
            Math.min(
                cap, GroupSettings.perSecond(schedule.drill(), name, backlog.consumers().rate()));
      }
    } else if (schedule.phase() instanceof Phase.Recovery phase && recovery != null) {
      double stepped =
          recovery.group(name).cap(phase, RecoveryTracker.inflow(schedule, load, sample, name));
      cap = recovery.waits(schedule.drill(), name) ? 0 : Math.min(cap, stepped);
    }
    GroupOrder order =
        new GroupOrder(
            activity,
            underRamps(name, cap),
            groupSettings.consumers(),
            groupSettings.sink(),
            GroupOrder.ConsumerFaults.NONE);
    return order.cap() > 0 ? order : order.halted();
  }
}

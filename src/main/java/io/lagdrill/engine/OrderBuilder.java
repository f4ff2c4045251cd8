package io.lagdrill.engine;

import io.lagdrill.core.unit.Rate;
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

/** Builds the order for the next tick from the phase, the guards and the operator's overrides. */
final class OrderBuilder {
  private final PhaseSchedule schedule;
  private final PhaseState phaseState;
  private final GuardSet guards;
  private final OperatorOverrides overrides;
  private final TickSample sample;
  private final Map<String, Double> diskCaps;
  private final List<String> ramped = new ArrayList<>();

  OrderBuilder(
      PhaseSchedule schedule,
      PhaseState phaseState,
      GuardSet guards,
      DiskProtection disk,
      OperatorOverrides overrides,
      TickSample sample) {
    this.schedule = schedule;
    this.phaseState = phaseState;
    this.guards = guards;
    this.overrides = overrides;
    this.sample = sample;
    diskCaps = disk.caps(schedule.drill(), sample);
  }

  /**
   * Builds the order.
   *
   * @param lastQuota the quota so far in this phase, which never falls unless consumers are running
   */
  Order order(long lastQuota) {
    RecoveryState recovery = phaseState.recovery();
    double planned =
        recovery != null && recovery.degraded()
            ? 0
            : schedule.rate(phaseState.clock(), phaseState.fromRate());
    double wanted = Math.min(planned, guards.loadCap());
    double rate = applyRampAndDiskCaps(ThrottledFlows.LOAD, wanted);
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

  /** Returns the flows (groups or the load) that a ramp or disk protection caps in the order. */
  List<String> ramped() {
    return List.copyOf(ramped);
  }

  private double applyRampAndDiskCaps(String key, double cap) {
    double ceiling =
        Math.min(guards.rampCap(key), diskCaps.getOrDefault(key, Double.POSITIVE_INFINITY));
    if (ceiling < cap) {
      ramped.add(key);
    }
    return Math.min(cap, ceiling);
  }

  private GroupOrder group(String name, double load) {
    GroupSettings settings = overrides.group(name);
    ConsumerActivity activity = ConsumerActivity.RUNNING;
    double cap = Math.min(settings.maxRate(), guards.drainCap(name));
    RecoveryState recovery = phaseState.recovery();
    if (schedule.phase() instanceof Phase.Backlog backlog) {
      activity = backlog.consumers().activity();
      if (activity == ConsumerActivity.RUNNING && !backlog.consumers().rate().equals(Rate.MAX)) {
        cap =
            Math.min(
                cap, GroupSettings.perSecond(schedule.drill(), name, backlog.consumers().rate()));
      }
    } else if (schedule.phase() instanceof Phase.Recovery phase && recovery != null) {
      double stepCap =
          recovery.group(name).cap(phase, RecoveryTracker.inflow(schedule, load, sample, name));
      cap = recovery.waitsForRequiredGroups(schedule.drill(), name) ? 0 : Math.min(cap, stepCap);
    }
    GroupOrder order =
        new GroupOrder(
            activity,
            applyRampAndDiskCaps(name, cap),
            settings.consumers(),
            settings.sink(),
            GroupOrder.ConsumerFaults.NONE);
    return order.cap() > 0 ? order : order.halted();
  }
}

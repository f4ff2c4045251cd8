package io.lagdrill.engine;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Phase;
import io.lagdrill.protocol.GroupOrder;
import io.lagdrill.protocol.LoadOrder;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Sample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Works out the order for the next tick from the phase, the guards and the steering. */
final class Ordering {
  private final Schedule schedule;
  private final PhaseRecord record;
  private final Guards guards;
  private final Steering steering;
  private final Sample sample;
  private final Map<String, Double> diskCaps;
  private final List<String> ramped = new ArrayList<>();

  Ordering(
      Schedule schedule,
      PhaseRecord record,
      Guards guards,
      DiskProtection disk,
      Steering steering,
      Sample sample) {
    this.schedule = schedule;
    this.record = record;
    this.guards = guards;
    this.steering = steering;
    this.sample = sample;
    diskCaps = disk.caps(schedule.drill(), sample);
  }

  /**
   * The order.
   *
   * @param lastQuota the quota so far in this phase, which never falls while consumers stand still
   */
  Order order(long lastQuota) {
    RecoveryRecord recovery = record.recovery();
    double planned =
        recovery != null && recovery.degraded()
            ? 0
            : schedule.rate(record.clock(), record.fromRate());
    double wanted = Math.min(planned, guards.loadCap());
    double rate = underRamps(Steered.LOAD, wanted);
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
    return steering.paused() ? order.halted() : order;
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
    Tuning tuning = steering.group(name);
    Activity activity = Activity.RUNNING;
    double cap = Math.min(tuning.maxRate(), guards.drainCap(name));
    RecoveryRecord recovery = record.recovery();
    if (schedule.phase() instanceof Phase.Backlog backlog) {
      activity = backlog.consumers().activity();
      if (activity == Activity.RUNNING) {
        cap = Math.min(cap, Tuning.perSecond(schedule.drill(), name, backlog.consumers().rate()));
      }
    } else if (schedule.phase() instanceof Phase.Recovery phase && recovery != null) {
      double stepped =
          recovery.group(name).cap(phase, Recovering.inflow(schedule, load, sample, name));
      cap = recovery.waits(schedule.drill(), name) ? 0 : Math.min(cap, stepped);
    }
    GroupOrder order =
        new GroupOrder(
            activity,
            underRamps(name, cap),
            tuning.consumers(),
            tuning.sink(),
            GroupOrder.Mishaps.NONE);
    return order.cap() > 0 ? order : order.halted();
  }
}

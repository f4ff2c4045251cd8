package io.lagdrill.engine;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Phase;
import io.lagdrill.protocol.GroupOrder;
import io.lagdrill.protocol.LoadOrder;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Sample;
import java.util.LinkedHashMap;
import java.util.Map;

/** Works out the order for the next tick from the phase, the guards and the steering. */
record Ordering(
    Schedule schedule, PhaseRecord record, Guards guards, Steering steering, Sample sample) {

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
    double rate = Math.min(planned, guards.loadCap());
    long quota =
        BacklogTarget.of(schedule)
            .map(
                target ->
                    Math.max(
                        target.quota(sample).orElse(lastQuota), target.draining() ? 0 : lastQuota))
            .orElse(LoadOrder.NO_QUOTA);
    Map<String, GroupOrder> groups = new LinkedHashMap<>();
    schedule.drill().groups().keySet().forEach(name -> groups.put(name, group(name, rate)));
    Order order = new Order(new LoadOrder(rate, quota, schedule.shares()), groups);
    return steering.paused() ? order.halted() : order;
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
        new GroupOrder(activity, cap, tuning.consumers(), tuning.sink(), GroupOrder.Mishaps.NONE);
    return cap > 0 ? order : order.halted();
  }
}

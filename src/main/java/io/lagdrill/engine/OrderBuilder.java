package io.lagdrill.engine;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.search.SearchState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the order for the next tick from the phase, the guards and the operator's overrides. */
final class OrderBuilder {
  private final PhaseSchedule schedule;
  private final PhaseState phaseState;
  private final @Nullable SearchState search;
  private final List<String> steered;
  private final GuardSet guards;
  private final OperatorOverrides overrides;
  private final TickSample sample;
  private final Map<String, Double> diskCaps;
  private final List<String> ramped = new ArrayList<>();

  OrderBuilder(
      PhaseSchedule schedule,
      PhaseState phaseState,
      @Nullable SearchState search,
      GuardSet guards,
      DiskProtection disk,
      OperatorOverrides overrides,
      TickSample sample) {
    this.schedule = schedule;
    this.phaseState = phaseState;
    this.search = search;
    steered = search == null ? List.of() : SearchScope.of(schedule.drill()).groups();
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
    PhaseSchedule source = schedule;
    double planned =
        recovery != null && recovery.degraded()
            ? 0
            : schedule.rate(phaseState.clock(), phaseState.fromRate());
    if (search != null && search.activity() instanceof SearchState.TopUp topUp) {
      source = new PhaseSchedule(schedule.drill(), SearchScope.of(schedule.drill()).backlog());
      planned = guards.shouldDegrade() ? 0 : source.rate(sample.elapsed() - topUp.from(), planned);
    }
    double wanted = Math.min(planned, guards.loadCap());
    double rate = applyRampAndDiskCaps(ThrottledFlows.LOAD, wanted);
    long quota =
        BacklogTarget.of(schedule)
            .map(target ->
                Math.max(target.quota(sample).orElse(lastQuota), target.draining() ? 0 : lastQuota))
            .orElse(LoadOrder.NO_QUOTA);
    LoadOrder load =
        Double.isInfinite(wanted) && Double.isFinite(rate) && rate > 0
            ? new LoadOrder(wanted, quota, source.shares(), rate)
            : new LoadOrder(rate, quota, source.shares());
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
      Phase.Consumers consumers = backlog.consumers().of(name);
      activity = consumers.activity();
      if (consumers.running() && !consumers.rate().equals(Rate.MAX)) {
        cap = Math.min(cap, GroupSettings.perSecond(schedule.drill(), name, consumers.rate()));
      }
    } else if (search != null && steered.contains(name)) {
      cap = Math.min(cap, search.cap(name));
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

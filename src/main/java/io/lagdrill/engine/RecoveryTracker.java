package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One tick of a recovery: measures each group, takes its steps, and sees it catch up.
 *
 * @param before the state whose order was in force during the tick
 * @param held the groups that a guard was capping
 * @param ramping the groups whose pace a ramp set
 */
record RecoveryTracker(
    PhaseSchedule schedule,
    Phase.Recovery phase,
    EngineState before,
    Set<String> held,
    Set<String> ramping,
    TickSample sample,
    EventCollector timeline) {
  /** Seconds between the Kafka commits of lagdrill's own consumers. */
  private static final double OWN_COMMIT_INTERVAL = 0.25;

  static RecoveryState begin(PhaseSchedule schedule, TickSample sample) {
    Map<String, GroupRecovery> groups = new LinkedHashMap<>();
    for (String name : schedule.drill().groups().keySet()) {
      Long lag = sample.group(name).lag();
      groups.put(
          name,
          lag == null
              ? GroupRecovery.NEW
              : new GroupRecovery(
                  lag,
                  lag,
                  lag <= allowance(schedule, sample, name),
                  0,
                  0,
                  0,
                  ThroughputWindow.NONE,
                  PeakRateEstimate.UNKNOWN,
                  List.of(),
                  CaughtUpWindow.NONE,
                  null));
    }
    return new RecoveryState(groups, ThroughputWindow.NONE, false, null, 0);
  }

  /** Messages a second that reach a group's topics under a load. */
  static double inflow(PhaseSchedule schedule, double load, TickSample sample, String name) {
    return Double.isFinite(load)
        ? load * schedule.drill().shareOf(name, schedule.shares())
        : sample.perSecond(sample.group(name).inflow());
  }

  private static double allowance(PhaseSchedule schedule, TickSample sample, String name) {
    Group.External external = schedule.drill().group(name).external();
    double interval =
        external == null ? OWN_COMMIT_INTERVAL : Seconds.of(external.commitInterval());
    return inflow(schedule, schedule.finalRate(), sample, name) * (2 + interval);
  }

  RecoveryState after(RecoveryState record) {
    Map<String, GroupRecovery> groups = new LinkedHashMap<>();
    record
        .groups()
        .forEach((name, groupRecovery) -> groups.put(name, after(record, name, groupRecovery)));
    PhaseState running = before.current();
    double planned = schedule.rate(running.clock(), running.fromRate());
    boolean excused = record.degraded() || before.steering().paused();
    double due =
        Double.isFinite(planned) ? planned * sample.seconds() : sample.load().acknowledged();
    return new RecoveryState(
        groups,
        together(record, groups),
        record.degraded(),
        record.disturbedBy(),
        record.due() + (excused ? 0 : due));
  }

  /** Counts the ticks through which every group that had a backlog ran at full speed. */
  private ThroughputWindow together(RecoveryState record, Map<String, GroupRecovery> now) {
    boolean any = false;
    boolean ending = false;
    double seconds = sample.seconds();
    long drained = 0;
    for (Map.Entry<String, GroupRecovery> group : now.entrySet()) {
      GroupRecovery was = record.group(group.getKey());
      drained += sample.group(group.getKey()).drained();
      if (!was.startedInside() && !record.waits(schedule.drill(), group.getKey())) {
        any = true;
        ending |= group.getValue().caughtUp();
        seconds =
            Math.min(seconds, group.getValue().sustained().seconds() - was.sustained().seconds());
      }
    }
    // In a tick that one group did not last, the others' messages cannot be split at its end.
    boolean whole = !ending || now.size() == 1;
    return any && whole && seconds > 0
        ? record.together().plus(seconds, drained)
        : record.together();
  }

  private GroupRecovery after(RecoveryState record, String name, GroupRecovery was) {
    if (was.caughtUp()) {
      return was;
    }
    TickSample.GroupSample group = sample.group(name);
    Long lag = group.lag();
    Long startLag = was.startLag() != null ? was.startLag() : lag;
    double allowance = allowance(schedule, sample, name);
    boolean running = before.order().group(name).activity() == ConsumerActivity.RUNNING;
    boolean atFinalRate = record.degraded() || schedule.atFinalRate(before.current().clock());
    boolean live = !record.degraded() && schedule.finalRate() > 0;

    CaughtUpWindow caughtUpWindow =
        live && atFinalRate && running && lag != null && lag <= allowance
            ? was.calm().after(sample.elapsed(), lag)
            : CaughtUpWindow.NONE;
    Double seconds = null;
    double drainSeconds = sample.seconds();
    if (caughtUpWindow.settled()) {
      seconds = requireNonNull(caughtUpWindow.since()) - before.current().start();
    } else if (!live && atFinalRate && lag != null && lag == 0 && loadIsOver()) {
      seconds = Math.max(0, group.lastCommit() - before.current().start());
      drainSeconds = Math.max(0, drainSeconds - (sample.elapsed() - group.lastCommit()));
    }
    if (seconds != null) {
      timeline.add(
          TimelineEvent.Type.STEP, name + " caught up after " + HumanFormat.seconds(seconds));
    }

    // With little lag left a group drains only what arrives, which says nothing of its speed.
    double inflow = inflow(schedule, before.order().load().perSecond(), sample, name);
    boolean backlogged = lag == null || seconds != null || lag > inflow / 2;
    boolean unhindered = !ramping.contains(name) && sample.value(Gauge.STALL.key()).isEmpty();
    boolean fullSpeed =
        running
            && unhindered
            && backlogged
            && was.calm().since() == null
            && !caughtUpWindow.settled();
    boolean joined = group.formed() || was.sustained().seconds() > 0;
    PeakRateEstimate peak =
        was.peak()
            .after(
                tick(name, was, fullSpeed), held.contains(name), sample.seconds(), group.drained());
    return new GroupRecovery(
        startLag,
        Math.max(was.peakLag(), requireNonNullElse(lag, 0L)),
        startLag != null && startLag <= allowance,
        was.joining() + (running && !joined ? sample.seconds() : 0),
        was.ramping() + (ramping.contains(name) && joined ? drainSeconds : 0),
        lag == null
            ? was.unseen() + sample.seconds()
            : caughtUpWindow.since() != null ? was.unseen() : 0,
        fullSpeed && joined && was.steps().isEmpty()
            ? was.sustained().plus(drainSeconds, group.drained())
            : was.sustained(),
        peak,
        seconds == null && lag != null && startLag != null && peak.rate() != null
            ? steps(name, was.steps(), lag, startLag, peak.rate(), inflow)
            : was.steps(),
        caughtUpWindow,
        seconds);
  }

  private boolean loadIsOver() {
    return sample.load().settledBeforeLag() >= sample.load().sent();
  }

  private PeakRateEstimate.Tick tick(String name, GroupRecovery was, boolean fullSpeed) {
    TickSample.GroupSample group = sample.group(name);
    if (before.steering().changes().stream()
        .anyMatch(change -> change.group().equals(name) && change.elapsed() >= before.elapsed())) {
      return PeakRateEstimate.Tick.CHANGED;
    }
    if (was.step().isPresent()) {
      return PeakRateEstimate.Tick.STEPPED;
    }
    return fullSpeed && group.formed() && !group.tripped() && !sample.faulted()
        ? PeakRateEstimate.Tick.CLEAN
        : PeakRateEstimate.Tick.DIRTY;
  }

  private List<GroupRecovery.TakenStep> steps(
      String name,
      List<GroupRecovery.TakenStep> taken,
      long lag,
      long startLag,
      double peak,
      double inflow) {
    int inForce = taken.isEmpty() ? -1 : taken.get(taken.size() - 1).index();
    for (int index = phase.steps().size() - 1; index > inForce; index--) {
      Phase.Step step = phase.steps().get(index);
      double below = step.below().of((double) startLag);
      double cap = GroupRecovery.cap(step, peak, inflow);
      if (lag > 0 && lag < below && Double.isFinite(cap)) {
        timeline.add(
            TimelineEvent.Type.STEP,
            "%s steps down to %s, %s of its %s peak: lag %s is below %s"
                .formatted(
                    name,
                    HumanFormat.rate(cap),
                    HumanFormat.share(step.speed().value()),
                    HumanFormat.rate(peak),
                    HumanFormat.count((double) lag),
                    HumanFormat.count(below)));
        List<GroupRecovery.TakenStep> more = new ArrayList<>(taken);
        more.add(new GroupRecovery.TakenStep(index, sample.elapsed(), lag, cap));
        return more;
      }
    }
    return taken;
  }
}

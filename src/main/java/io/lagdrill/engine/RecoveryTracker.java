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
 * Advances a recovery by a tick: it measures each group's rate, takes the steps that are due, and
 * detects when a group has caught up. Without live traffic a group has caught up at a lag of 0;
 * with it, the {@link LowLagHistory} decides.
 *
 * @param before the state whose order was in force during the tick
 * @param capped the groups that a guard was capping
 * @param ramping the groups whose rate a ramp limited
 */
record RecoveryTracker(
    PhaseSchedule schedule,
    Phase.Recovery phase,
    EngineState before,
    Set<String> capped,
    Set<String> ramping,
    TickSample sample,
    EventCollector timeline) {
  /** lagdrill's own consumers commit their offsets to Kafka this often. */
  private static final double OWN_COMMIT_INTERVAL_SECONDS = 0.25;

  static RecoveryState begin(PhaseSchedule schedule, TickSample sample) {
    Map<String, GroupRecovery> groups = new LinkedHashMap<>();
    for (String name : schedule.drill().groups().keySet()) {
      Long lag = sample.group(name).lag();
      groups.put(name, GroupRecovery.begin(lag, allowance(schedule, sample, name)));
    }
    return new RecoveryState(groups, ThroughputWindow.NONE, false, null, 0);
  }

  /** Returns the messages a second that reach a group's topics under a load. */
  static double inflow(PhaseSchedule schedule, double load, TickSample sample, String name) {
    return Double.isFinite(load)
        ? load * schedule.drill().shareOf(name, schedule.shares())
        : sample.perSecond(sample.group(name).inflow());
  }

  /**
   * Returns the lag at which a group counts as caught up: {@code inflow * (2 s + commit interval)}.
   * Even a group that keeps up shows the lag that arrives between two offset commits.
   */
  private static double allowance(PhaseSchedule schedule, TickSample sample, String name) {
    Group.External external = schedule.drill().group(name).external();
    double interval =
        external == null ? OWN_COMMIT_INTERVAL_SECONDS : Seconds.of(external.commitInterval());
    return inflow(schedule, schedule.finalRate(), sample, name) * (2 + interval);
  }

  RecoveryState after(RecoveryState recovery) {
    Map<String, GroupRecovery> groups = new LinkedHashMap<>();
    recovery
        .groups()
        .forEach((name, groupRecovery) -> groups.put(name, after(recovery, name, groupRecovery)));
    PhaseState running = before.current();
    double planned = schedule.rate(running.clock(), running.fromRate());
    boolean loadSuspended = recovery.degraded() || before.overrides().paused();
    double due =
        Double.isFinite(planned) ? planned * sample.seconds() : sample.load().acknowledged();
    return new RecoveryState(
        groups,
        combinedThroughput(recovery, groups),
        recovery.degraded(),
        recovery.disturbedBy(),
        recovery.scheduledMessages() + (loadSuspended ? 0 : due));
  }

  /** Adds the tick to the combined throughput if every group with a backlog ran at full speed. */
  private ThroughputWindow combinedThroughput(
      RecoveryState recovery, Map<String, GroupRecovery> now) {
    boolean anyBacklog = false;
    boolean anyCaughtUp = false;
    double seconds = sample.seconds();
    long drained = 0;
    for (Map.Entry<String, GroupRecovery> group : now.entrySet()) {
      GroupRecovery previous = recovery.group(group.getKey());
      drained += sample.group(group.getKey()).drained();
      if (!previous.startedCaughtUp()
          && !recovery.waitsForRequiredGroups(schedule.drill(), group.getKey())) {
        anyBacklog = true;
        anyCaughtUp |= group.getValue().caughtUp();
        seconds =
            Math.min(
                seconds, group.getValue().sustained().seconds() - previous.sustained().seconds());
      }
    }
    // If one group caught up during the tick, the others' messages cannot be split at that moment.
    boolean usable = !anyCaughtUp || now.size() == 1;
    return anyBacklog && usable && seconds > 0
        ? recovery.combined().plus(seconds, drained)
        : recovery.combined();
  }

  private GroupRecovery after(RecoveryState recovery, String name, GroupRecovery previous) {
    if (previous.caughtUp()) {
      return previous;
    }
    TickSample.GroupSample group = sample.group(name);
    Long lag = group.lag();
    Long startLag = previous.startLag() != null ? previous.startLag() : lag;
    double allowance = allowance(schedule, sample, name);
    boolean running = before.order().group(name).activity() == ConsumerActivity.RUNNING;
    boolean atFinalRate = recovery.degraded() || schedule.atFinalRate(before.current().clock());
    boolean liveTraffic = !recovery.degraded() && schedule.finalRate() > 0;

    LowLagHistory caughtUpWindow =
        liveTraffic && atFinalRate && running && lag != null && lag <= allowance
            ? previous.caughtUpWindow().after(sample.elapsed(), lag)
            : LowLagHistory.NONE;
    Double seconds = null;
    double drainSeconds = sample.seconds();
    if (caughtUpWindow.settled()) {
      seconds = requireNonNull(caughtUpWindow.since()) - before.current().start();
    } else if (!liveTraffic && atFinalRate && lag != null && lag == 0 && allSendsSettled()) {
      seconds = Math.max(0, group.lastCommit() - before.current().start());
      drainSeconds = Math.max(0, drainSeconds - (sample.elapsed() - group.lastCommit()));
    }
    if (seconds != null) {
      timeline.add(
          TimelineEvent.Type.STEP, name + " caught up after " + HumanFormat.seconds(seconds));
    }

    // With little lag left, a group drains only what arrives, which does not show its speed.
    double inflow = inflow(schedule, before.order().load().perSecond(), sample, name);
    boolean backlogged = lag == null || seconds != null || lag > inflow / 2;
    boolean unrestricted = !ramping.contains(name) && sample.value(Gauge.STALL.key()).isEmpty();
    boolean fullSpeed =
        running
            && unrestricted
            && backlogged
            && previous.caughtUpWindow().since() == null
            && !caughtUpWindow.settled();
    boolean joined = group.formed() || previous.sustained().seconds() > 0;
    PeakRateEstimate peak =
        previous
            .peak()
            .after(
                classifyTick(name, previous, fullSpeed),
                capped.contains(name),
                sample.seconds(),
                group.drained());
    return new GroupRecovery(
        startLag,
        Math.max(previous.peakLag(), requireNonNullElse(lag, 0L)),
        startLag != null && startLag <= allowance,
        previous.joiningSeconds() + (running && !joined ? sample.seconds() : 0),
        previous.rampingSeconds() + (ramping.contains(name) && joined ? drainSeconds : 0),
        lag == null
            ? previous.lagUnknownSeconds() + sample.seconds()
            : caughtUpWindow.since() != null ? previous.lagUnknownSeconds() : 0,
        fullSpeed && joined && previous.steps().isEmpty()
            ? previous.sustained().plus(drainSeconds, group.drained())
            : previous.sustained(),
        peak,
        seconds == null && lag != null && startLag != null && peak.rate() != null
            ? takeStepIfDue(name, previous.steps(), lag, startLag, peak.rate(), inflow)
            : previous.steps(),
        caughtUpWindow,
        seconds);
  }

  private boolean allSendsSettled() {
    return sample.load().settledBeforeLag() >= sample.load().sent();
  }

  private PeakRateEstimate.Tick classifyTick(
      String name, GroupRecovery previous, boolean fullSpeed) {
    TickSample.GroupSample group = sample.group(name);
    if (before.overrides().changes().stream()
        .anyMatch(change -> change.group().equals(name) && change.elapsed() >= before.elapsed())) {
      return PeakRateEstimate.Tick.SETTINGS_CHANGED;
    }
    if (previous.step().isPresent()) {
      return PeakRateEstimate.Tick.STEPPED;
    }
    return fullSpeed && group.formed() && !group.breakerTripped() && !sample.faultActive()
        ? PeakRateEstimate.Tick.FULL_SPEED
        : PeakRateEstimate.Tick.DISTURBED;
  }

  private List<GroupRecovery.TakenStep> takeStepIfDue(
      String name,
      List<GroupRecovery.TakenStep> taken,
      long lag,
      long startLag,
      double peak,
      double inflow) {
    int inForce = taken.isEmpty() ? -1 : taken.getLast().index();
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

package io.lagdrill.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import io.lagdrill.signal.Gauge;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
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
record Recovering(
    Schedule schedule,
    Phase.Recovery phase,
    State before,
    Set<String> held,
    Set<String> ramping,
    Sample sample,
    Timeline timeline) {
  /** Seconds between the Kafka commits of lagdrill's own consumers. */
  private static final double OWN_COMMIT_INTERVAL = 0.25;

  static RecoveryRecord begin(Schedule schedule, Sample sample) {
    Map<String, Landing> groups = new LinkedHashMap<>();
    for (String name : schedule.drill().groups().keySet()) {
      Long lag = sample.group(name).lag();
      groups.put(
          name,
          lag == null
              ? Landing.NEW
              : new Landing(
                  lag,
                  lag,
                  lag <= allowance(schedule, sample, name),
                  0,
                  0,
                  0,
                  Stretch.NONE,
                  Peak.UNKNOWN,
                  List.of(),
                  Calm.NONE,
                  null));
    }
    return new RecoveryRecord(groups, Stretch.NONE, false, null, 0);
  }

  /** Messages a second that reach a group's topics under a load. */
  static double inflow(Schedule schedule, double load, Sample sample, String name) {
    return Double.isFinite(load)
        ? load * schedule.drill().shareOf(name, schedule.shares())
        : sample.perSecond(sample.group(name).inflow());
  }

  private static double allowance(Schedule schedule, Sample sample, String name) {
    Group.External external = schedule.drill().group(name).external();
    double interval =
        external == null ? OWN_COMMIT_INTERVAL : Seconds.of(external.commitInterval());
    return inflow(schedule, schedule.finalRate(), sample, name) * (2 + interval);
  }

  RecoveryRecord after(RecoveryRecord record) {
    Map<String, Landing> groups = new LinkedHashMap<>();
    record.groups().forEach((name, landing) -> groups.put(name, after(record, name, landing)));
    PhaseRecord running = before.current();
    double planned = schedule.rate(running.clock(), running.fromRate());
    boolean excused = record.degraded() || before.steering().paused();
    double due =
        Double.isFinite(planned) ? planned * sample.seconds() : sample.load().acknowledged();
    return new RecoveryRecord(
        groups,
        together(record, groups),
        record.degraded(),
        record.disturbedBy(),
        record.due() + (excused ? 0 : due));
  }

  /** Counts the ticks through which every group that had a backlog ran at full speed. */
  private Stretch together(RecoveryRecord record, Map<String, Landing> now) {
    boolean any = false;
    boolean ending = false;
    double seconds = sample.seconds();
    long drained = 0;
    for (Map.Entry<String, Landing> group : now.entrySet()) {
      Landing was = record.group(group.getKey());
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

  private Landing after(RecoveryRecord record, String name, Landing was) {
    if (was.caughtUp()) {
      return was;
    }
    Sample.Draining group = sample.group(name);
    Long lag = group.lag();
    Long startLag = was.startLag() != null ? was.startLag() : lag;
    double allowance = allowance(schedule, sample, name);
    boolean running = before.order().group(name).activity() == Activity.RUNNING;
    boolean atFinalRate = record.degraded() || schedule.atFinalRate(before.current().clock());
    boolean live = !record.degraded() && schedule.finalRate() > 0;

    Calm calm =
        live && atFinalRate && running && lag != null && lag <= allowance
            ? was.calm().after(sample.elapsed(), lag)
            : Calm.NONE;
    Double seconds = null;
    double drainSeconds = sample.seconds();
    if (calm.settled()) {
      seconds = requireNonNull(calm.since()) - before.current().start();
    } else if (!live && atFinalRate && lag != null && lag == 0 && loadIsOver()) {
      seconds = Math.max(0, group.lastCommit() - before.current().start());
      drainSeconds = Math.max(0, drainSeconds - (sample.elapsed() - group.lastCommit()));
    }
    if (seconds != null) {
      timeline.add(Event.Type.STEP, name + " caught up after " + Human.seconds(seconds));
    }

    // With little lag left a group drains only what arrives, which says nothing of its speed.
    double inflow = inflow(schedule, before.order().load().perSecond(), sample, name);
    boolean backlogged = lag == null || seconds != null || lag > inflow / 2;
    boolean unhindered = !ramping.contains(name) && sample.value(Gauge.STALL.key()).isEmpty();
    boolean fullSpeed =
        running && unhindered && backlogged && was.calm().since() == null && !calm.settled();
    boolean joined = group.formed() || was.sustained().seconds() > 0;
    Peak peak =
        was.peak()
            .after(
                tick(name, was, fullSpeed), held.contains(name), sample.seconds(), group.drained());
    return new Landing(
        startLag,
        Math.max(was.peakLag(), requireNonNullElse(lag, 0L)),
        startLag != null && startLag <= allowance,
        was.joining() + (running && !joined ? sample.seconds() : 0),
        was.ramping() + (ramping.contains(name) && joined ? drainSeconds : 0),
        lag == null ? was.unseen() + sample.seconds() : calm.since() != null ? was.unseen() : 0,
        fullSpeed && joined && was.steps().isEmpty()
            ? was.sustained().plus(drainSeconds, group.drained())
            : was.sustained(),
        peak,
        seconds == null && lag != null && startLag != null && peak.rate() != null
            ? steps(name, was.steps(), lag, startLag, peak.rate(), inflow)
            : was.steps(),
        calm,
        seconds);
  }

  private boolean loadIsOver() {
    return sample.load().settledBeforeLag() >= sample.load().sent();
  }

  private Peak.Tick tick(String name, Landing was, boolean fullSpeed) {
    Sample.Draining group = sample.group(name);
    if (before.steering().changes().stream()
        .anyMatch(change -> change.group().equals(name) && change.elapsed() >= before.elapsed())) {
      return Peak.Tick.CHANGED;
    }
    if (was.step().isPresent()) {
      return Peak.Tick.STEPPED;
    }
    return fullSpeed && group.formed() && !group.tripped() && !sample.faulted()
        ? Peak.Tick.CLEAN
        : Peak.Tick.DIRTY;
  }

  private List<Landing.Taken> steps(
      String name, List<Landing.Taken> taken, long lag, long startLag, double peak, double inflow) {
    int inForce = taken.isEmpty() ? -1 : taken.get(taken.size() - 1).index();
    for (int index = phase.steps().size() - 1; index > inForce; index--) {
      Phase.Step step = phase.steps().get(index);
      double below = step.below().of((double) startLag);
      double cap = Landing.cap(step, peak, inflow);
      if (lag > 0 && lag < below && Double.isFinite(cap)) {
        timeline.add(
            Event.Type.STEP,
            "%s steps down to %s, %s of its %s peak: lag %s is below %s"
                .formatted(
                    name,
                    Human.rate(cap),
                    Human.share(step.speed().value()),
                    Human.rate(peak),
                    Human.count((double) lag),
                    Human.count(below)));
        List<Landing.Taken> more = new ArrayList<>(taken);
        more.add(new Landing.Taken(index, sample.elapsed(), lag, cap));
        return more;
      }
    }
    return taken;
  }
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.drill.Activity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Sample;
import io.lagdrill.signal.Gauge;
import io.lagdrill.unit.Human;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The working copy of the state during one step of the {@link Engine}. */
final class Turn {
  /** So that a forgotten pause does not hold a cluster for ever. */
  private static final double LONGEST_PAUSE = 3600;

  private final Drill drill;
  private final DiskProtection disk;
  private final State before;
  private final Sample sample;
  private final Timeline timeline;
  private final List<PhaseRecord> phases;
  private Guards guards;
  private Steering steering;
  private double throttled;
  private long quota;
  private @Nullable Double diskBlindSince;
  private @Nullable Ending ending;

  Turn(Drill drill, DiskProtection disk, State before, Guards guards, Sample sample) {
    this.drill = drill;
    this.disk = disk;
    this.before = before;
    this.guards = guards;
    this.sample = sample;
    timeline = new Timeline(sample.elapsed());
    phases = new ArrayList<>(before.phases());
    steering = before.steering();
    throttled = before.throttled();
    quota = before.order().load().quota();
    diskBlindSince = before.diskBlindSince();
    ending = before.ending();
  }

  Engine.Decision first() {
    begin(0, 0);
    guards = guards.started(before, sample, timeline);
    protect();
    return decision();
  }

  Engine.Decision next(List<Command> commands) {
    if (ending == null && commands.stream().noneMatch(Command.Resume.class::isInstance)) {
      observe();
    }
    commands.forEach(this::obey);
    protect();
    Double pausedAt = steering.pausedAt();
    if (pausedAt != null && sample.elapsed() - pausedAt > LONGEST_PAUSE) {
      abort("paused for over an hour");
    }
    if (ending == null && guards.degrade()) {
      degrade();
    }
    if (ending == null && !steering.paused() && current().clock() > 0) {
      close(outcome());
    }
    return decision();
  }

  private void protect() {
    DiskBlindness blindness =
        DiskBlindness.after(diskBlindSince, disk.blindTo(drill, sample), sample, timeline);
    diskBlindSince = blindness.since();
    disk.breach(sample)
        .or(() -> blindness.abort(sample))
        .or(() -> guards.abort(sample))
        .ifPresent(this::abort);
  }

  private void observe() {
    Set<String> ramping =
        before.ramped().stream()
            .filter(key -> Steered.held(key, before.order(), sample))
            .collect(toSet());
    boolean loadRamping = ramping.remove(Steered.LOAD);
    ramping.removeIf(guards::holdsBack);
    change(record -> record.after(sample, steering.paused(), loadRamping, heldForDisk()));
    Schedule schedule = schedule();
    if (schedule.phase() instanceof Phase.Recovery recovery) {
      Recovering tick =
          new Recovering(
              schedule, recovery, before, guards.cappedGroups(), ramping, sample, timeline);
      change(record -> record.change(tick::after));
    }
    if (!steering.paused() && drill.groups().keySet().stream().anyMatch(this::heldBack)) {
      throttled += sample.seconds();
    }
    guards = guards.after(before, sample, timeline);
  }

  /** Messages a second of the last tick's load that disk protection, and no guard, held back. */
  private double heldForDisk() {
    PhaseRecord running = before.current();
    double allowed =
        Math.min(
            schedule().rate(running.clock(), running.fromRate()),
            Math.min(guards.loadCap(), guards.rampCap(Steered.LOAD)));
    return before.ramped().contains(Steered.LOAD) && Double.isFinite(allowed)
        ? Math.max(0, allowed - before.order().load().highestRate())
        : 0;
  }

  private boolean heldBack(String group) {
    RecoveryRecord recovery = before.current().recovery();
    boolean meantToRun =
        !(schedule().phase() instanceof Phase.Backlog backlog)
            || backlog.consumers().activity() == Activity.RUNNING;
    return meantToRun
        && (guards.holdsBack(group) || (recovery != null && recovery.waits(drill, group)));
  }

  private void obey(Command command) {
    if (command instanceof Command.Resume resume) {
      resume(resume);
    } else if (ending != null) {
      return;
    } else if (command instanceof Command.End end) {
      end(end.ending());
    } else if (command instanceof Command.Pause && !steering.paused()) {
      steering = steering.pausedSince(sample.elapsed());
      disturb("ctl pause");
      timeline.add(Event.Type.NOTE, "paused by ctl");
    } else if (command instanceof Command.Continue && steering.paused()) {
      steering = steering.pausedSince(null);
      timeline.add(Event.Type.NOTE, "continued by ctl");
    } else if (command instanceof Command.Skip) {
      disturb("ctl skip");
      timeline.add(Event.Type.NOTE, schedule().phase().name() + " skipped by ctl");
      close(PhaseRecord.Outcome.SKIPPED);
    } else if (command instanceof Command.Tune tune) {
      steering = steering.after(tune, sample.elapsed());
      timeline.add(Event.Type.NOTE, "ctl set " + tune.text());
    }
  }

  private void resume(Command.Resume resume) {
    ending = null;
    steering = steering.pausedSince(null);
    guards = guards.started(before, sample, timeline);
    diskBlindSince = null;
    // Sends from the last unrecorded moment are in the lag but in no count, so the old quota is
    // void.
    quota = 0;
    change(PhaseRecord::reopened);
    disturb("resume");
    timeline.add(Event.Type.NOTE, "resumed after a gap of " + Human.seconds(resume.gapSeconds()));
  }

  private void degrade() {
    if (current().recovery() == null) {
      OptionalInt recovery =
          IntStream.range(current().index(), drill.phases().size())
              .filter(index -> drill.phases().get(index) instanceof Phase.Recovery)
              .findFirst();
      if (recovery.isEmpty()) {
        abort("a guard called for degrade, and no recovery phase is left to enter");
        return;
      }
      change(record -> record.with(PhaseRecord.Outcome.DEGRADED));
      begin(recovery.getAsInt(), 0);
    }
    change(record -> record.change(RecoveryRecord::degrade));
  }

  private PhaseRecord.Outcome outcome() {
    PhaseRecord record = current();
    Schedule schedule = schedule();
    boolean done =
        record.recovery() != null
            ? record.recovery().allCaughtUp()
            : record.clock() + Schedule.HALF_TICK >= schedule.length()
                || BacklogTarget.of(schedule).filter(target -> target.reached(sample)).isPresent();
    if (done) {
      return PhaseRecord.Outcome.DONE;
    }
    return record.waited() + Schedule.HALF_TICK >= schedule.timeout()
        ? PhaseRecord.Outcome.TIMED_OUT
        : PhaseRecord.Outcome.RUNNING;
  }

  private void close(PhaseRecord.Outcome outcome) {
    if (outcome == PhaseRecord.Outcome.RUNNING) {
      return;
    }
    change(record -> record.with(outcome));
    PhaseRecord record = current();
    if (record.ramping() > 0) {
      timeline.add(
          Event.Type.STEP,
          "the load of %s was %s for %s"
              .formatted(
                  schedule().phase().name(),
                  disk.slowing(
                      drill,
                      Guard.Action.THROTTLE_LOAD,
                      sample.value(Gauge.KAFKA_WRITTEN.key()).orElse(0.0)),
                  Human.seconds(Math.rint(record.ramping()))));
    }
    if (outcome == PhaseRecord.Outcome.TIMED_OUT) {
      String text =
          "%s timed out after %s at %s"
              .formatted(schedule().phase().name(), Human.seconds(record.waited()), describeLag());
      if (record.recovery() != null) {
        end(new Ending(Ending.Kind.TIMED_OUT, text));
        return;
      }
      timeline.add(Event.Type.PHASE, text);
    }
    if (record.index() + 1 == drill.phases().size()) {
      end(new Ending(Ending.Kind.FINISHED, "every phase has run"));
      return;
    }
    double ordered = before.order().load().perSecond();
    begin(
        record.index() + 1,
        Double.isFinite(ordered) ? ordered : record.produced() / Math.max(1, record.clock()));
  }

  private void begin(int index, double fromRate) {
    Schedule schedule = new Schedule(drill, drill.phases().get(index));
    Phase phase = schedule.phase();
    RecoveryRecord recovery =
        phase instanceof Phase.Recovery ? Recovering.begin(schedule, sample) : null;
    phases.add(PhaseRecord.begin(index, sample.elapsed(), fromRate, recovery).seeing(lag()));
    guards = guards.in(phase);
    quota = 0;
    String goal = "for " + Human.seconds(schedule.length());
    if (phase instanceof Phase.Recovery budgeted) {
      goal = "from %s, within %s".formatted(describeLag(), Human.duration(budgeted.budget()));
    } else if (phase instanceof Phase.Backlog backlog && backlog.until() != null) {
      goal = "until lag is " + Human.count((double) backlog.until().value());
    }
    String load =
        schedule.finalRate() == 0 ? "no load" : "load " + Human.rate(schedule.finalRate());
    timeline.add(Event.Type.PHASE, "%s begins: %s, %s".formatted(phase.name(), load, goal));
  }

  private void abort(String reason) {
    if (ending == null) {
      timeline.add(Event.Type.GUARD, "abort: " + reason);
      ending = new Ending(Ending.Kind.ABORTED, reason);
    }
  }

  private void end(Ending how) {
    ending = how;
    timeline.add(Event.Type.PHASE, "the drill ends: " + how.reason());
  }

  private void disturb(String by) {
    change(record -> record.change(recovery -> recovery.disturb(by)));
  }

  private String describeLag() {
    return sample.groups().values().stream().allMatch(group -> group.lag() != null)
        ? "a lag of " + Human.count((double) lag())
        : "an unknown lag";
  }

  /** The largest that is known. */
  private long lag() {
    return sample.groups().values().stream()
        .mapToLong(group -> requireNonNullElse(group.lag(), 0L))
        .max()
        .orElse(0);
  }

  private PhaseRecord current() {
    return phases.get(phases.size() - 1);
  }

  private Schedule schedule() {
    return Schedule.of(drill, current());
  }

  private void change(UnaryOperator<PhaseRecord> change) {
    phases.set(phases.size() - 1, change.apply(current()));
  }

  private Engine.Decision decision() {
    Ordering ordering = new Ordering(schedule(), current(), guards, disk, steering, sample);
    Order order = ordering.order(quota);
    State state =
        new State(
            sample.elapsed(),
            List.copyOf(phases),
            guards.watches(),
            steering,
            ending == null ? order : order.halted(),
            ordering.ramped(),
            diskBlindSince,
            throttled,
            ending);
    return new Engine.Decision(state, timeline.events());
  }
}

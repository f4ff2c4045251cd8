package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The working copy of the state during one step of the {@link Engine}. */
final class EngineStep {
  /** So that a forgotten pause does not hold a cluster for ever. */
  private static final double LONGEST_PAUSE = 3600;

  private final Drill drill;
  private final DiskProtection disk;
  private final EngineState before;
  private final TickSample sample;
  private final EventCollector timeline;
  private final List<PhaseState> phases;
  private GuardSet guards;
  private OperatorOverrides overrides;
  private double throttled;
  private long quota;
  private @Nullable Double diskBlindSince;
  private @Nullable DrillEnding ending;

  EngineStep(
      Drill drill, DiskProtection disk, EngineState before, GuardSet guards, TickSample sample) {
    this.drill = drill;
    this.disk = disk;
    this.before = before;
    this.guards = guards;
    this.sample = sample;
    timeline = new EventCollector(sample.elapsed());
    phases = new ArrayList<>(before.phases());
    overrides = before.steering();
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

  Engine.Decision next(List<EngineCommand> commands) {
    if (ending == null && commands.stream().noneMatch(EngineCommand.Resume.class::isInstance)) {
      observe();
    }
    commands.forEach(this::obey);
    protect();
    Double pausedAt = overrides.pausedAt();
    if (pausedAt != null && sample.elapsed() - pausedAt > LONGEST_PAUSE) {
      abort("paused for over an hour");
    }
    if (ending == null && guards.degrade()) {
      degrade();
    }
    if (ending == null && !overrides.paused() && current().clock() > 0) {
      close(outcome());
    }
    return decision();
  }

  private void protect() {
    MissingDiskReading blindness =
        MissingDiskReading.after(diskBlindSince, disk.blindTo(drill, sample), sample, timeline);
    diskBlindSince = blindness.since();
    disk.breach(sample)
        .or(() -> blindness.abort(sample))
        .or(() -> guards.abort(sample))
        .ifPresent(this::abort);
  }

  private void observe() {
    Set<String> ramping =
        before.ramped().stream()
            .filter(key -> ThrottledFlows.held(key, before.order(), sample))
            .collect(toSet());
    boolean loadRamping = ramping.remove(ThrottledFlows.LOAD);
    ramping.removeIf(guards::holdsBack);
    change(record -> record.after(sample, overrides.paused(), loadRamping, heldForDisk()));
    PhaseSchedule schedule = schedule();
    if (schedule.phase() instanceof Phase.Recovery recovery) {
      RecoveryTracker tick =
          new RecoveryTracker(
              schedule, recovery, before, guards.cappedGroups(), ramping, sample, timeline);
      change(record -> record.change(tick::after));
    }
    if (!overrides.paused() && drill.groups().keySet().stream().anyMatch(this::heldBack)) {
      throttled += sample.seconds();
    }
    guards = guards.after(before, sample, timeline);
  }

  /** Messages a second of the last tick's load that disk protection, and no guard, held back. */
  private double heldForDisk() {
    PhaseState running = before.current();
    double allowed =
        Math.min(
            schedule().rate(running.clock(), running.fromRate()),
            Math.min(guards.loadCap(), guards.rampCap(ThrottledFlows.LOAD)));
    return before.ramped().contains(ThrottledFlows.LOAD) && Double.isFinite(allowed)
        ? Math.max(0, allowed - before.order().load().highestRate())
        : 0;
  }

  private boolean heldBack(String group) {
    RecoveryState recovery = before.current().recovery();
    boolean meantToRun =
        !(schedule().phase() instanceof Phase.Backlog backlog)
            || backlog.consumers().activity() == ConsumerActivity.RUNNING;
    return meantToRun
        && (guards.holdsBack(group) || (recovery != null && recovery.waits(drill, group)));
  }

  private void obey(EngineCommand command) {
    if (command instanceof EngineCommand.Resume resume) {
      resume(resume);
    } else if (ending != null) {
      return;
    } else if (command instanceof EngineCommand.End end) {
      end(end.ending());
    } else if (command instanceof EngineCommand.Pause && !overrides.paused()) {
      overrides = overrides.pausedSince(sample.elapsed());
      disturb("ctl pause");
      timeline.add(TimelineEvent.Type.NOTE, "paused by ctl");
    } else if (command instanceof EngineCommand.Continue && overrides.paused()) {
      overrides = overrides.pausedSince(null);
      timeline.add(TimelineEvent.Type.NOTE, "continued by ctl");
    } else if (command instanceof EngineCommand.Skip) {
      disturb("ctl skip");
      timeline.add(TimelineEvent.Type.NOTE, schedule().phase().name() + " skipped by ctl");
      close(PhaseState.Outcome.SKIPPED);
    } else if (command instanceof EngineCommand.Tune tune) {
      overrides = overrides.after(tune, sample.elapsed());
      timeline.add(TimelineEvent.Type.NOTE, "ctl set " + tune.text());
    }
  }

  private void resume(EngineCommand.Resume resume) {
    ending = null;
    overrides = overrides.pausedSince(null);
    guards = guards.started(before, sample, timeline);
    diskBlindSince = null;
    // Sends from the last unrecorded moment are in the lag but in no count, so the old quota is
    // void.
    quota = 0;
    change(PhaseState::reopened);
    disturb("resume");
    timeline.add(
        TimelineEvent.Type.NOTE,
        "resumed after a gap of " + HumanFormat.seconds(resume.gapSeconds()));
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
      change(record -> record.with(PhaseState.Outcome.DEGRADED));
      begin(recovery.getAsInt(), 0);
    }
    change(record -> record.change(RecoveryState::degrade));
  }

  private PhaseState.Outcome outcome() {
    PhaseState record = current();
    PhaseSchedule schedule = schedule();
    boolean done =
        record.recovery() != null
            ? record.recovery().allCaughtUp()
            : record.clock() + PhaseSchedule.HALF_TICK >= schedule.length()
                || BacklogTarget.of(schedule).filter(target -> target.reached(sample)).isPresent();
    if (done) {
      return PhaseState.Outcome.DONE;
    }
    return record.waited() + PhaseSchedule.HALF_TICK >= schedule.timeout()
        ? PhaseState.Outcome.TIMED_OUT
        : PhaseState.Outcome.RUNNING;
  }

  private void close(PhaseState.Outcome outcome) {
    if (outcome == PhaseState.Outcome.RUNNING) {
      return;
    }
    change(record -> record.with(outcome));
    PhaseState record = current();
    if (record.ramping() > 0) {
      timeline.add(
          TimelineEvent.Type.STEP,
          "the load of %s was %s for %s"
              .formatted(
                  schedule().phase().name(),
                  disk.slowing(
                      drill,
                      Guard.Action.THROTTLE_LOAD,
                      sample.value(Gauge.KAFKA_WRITTEN.key()).orElse(0.0)),
                  HumanFormat.seconds(Math.rint(record.ramping()))));
    }
    if (outcome == PhaseState.Outcome.TIMED_OUT) {
      String text =
          "%s timed out after %s at %s"
              .formatted(
                  schedule().phase().name(), HumanFormat.seconds(record.waited()), describeLag());
      if (record.recovery() != null) {
        end(new DrillEnding(DrillEnding.Kind.TIMED_OUT, text));
        return;
      }
      timeline.add(TimelineEvent.Type.PHASE, text);
    }
    if (record.index() + 1 == drill.phases().size()) {
      end(new DrillEnding(DrillEnding.Kind.FINISHED, "every phase has run"));
      return;
    }
    double ordered = before.order().load().perSecond();
    begin(
        record.index() + 1,
        Double.isFinite(ordered) ? ordered : record.produced() / Math.max(1, record.clock()));
  }

  private void begin(int index, double fromRate) {
    PhaseSchedule schedule = new PhaseSchedule(drill, drill.phases().get(index));
    Phase phase = schedule.phase();
    RecoveryState recovery =
        phase instanceof Phase.Recovery ? RecoveryTracker.begin(schedule, sample) : null;
    phases.add(PhaseState.begin(index, sample.elapsed(), fromRate, recovery).seeing(lag()));
    guards = guards.in(phase);
    quota = 0;
    String goal = "for " + HumanFormat.seconds(schedule.length());
    if (phase instanceof Phase.Recovery budgeted) {
      goal = "from %s, within %s".formatted(describeLag(), HumanFormat.duration(budgeted.budget()));
    } else if (phase instanceof Phase.Backlog backlog && backlog.until() != null) {
      goal = "until lag is " + HumanFormat.count((double) backlog.until().value());
    }
    String load =
        schedule.finalRate() == 0 ? "no load" : "load " + HumanFormat.rate(schedule.finalRate());
    timeline.add(TimelineEvent.Type.PHASE, "%s begins: %s, %s".formatted(phase.name(), load, goal));
  }

  private void abort(String reason) {
    if (ending == null) {
      timeline.add(TimelineEvent.Type.GUARD, "abort: " + reason);
      ending = new DrillEnding(DrillEnding.Kind.ABORTED, reason);
    }
  }

  private void end(DrillEnding how) {
    ending = how;
    timeline.add(TimelineEvent.Type.PHASE, "the drill ends: " + how.reason());
  }

  private void disturb(String by) {
    change(record -> record.change(recovery -> recovery.disturb(by)));
  }

  private String describeLag() {
    return sample.groups().values().stream().allMatch(group -> group.lag() != null)
        ? "a lag of " + HumanFormat.count((double) lag())
        : "an unknown lag";
  }

  /** The largest that is known. */
  private long lag() {
    return sample.groups().values().stream()
        .mapToLong(group -> requireNonNullElse(group.lag(), 0L))
        .max()
        .orElse(0);
  }

  private PhaseState current() {
    return phases.get(phases.size() - 1);
  }

  private PhaseSchedule schedule() {
    return PhaseSchedule.of(drill, current());
  }

  private void change(UnaryOperator<PhaseState> change) {
    phases.set(phases.size() - 1, change.apply(current()));
  }

  private Engine.Decision decision() {
    OrderBuilder builder = new OrderBuilder(schedule(), current(), guards, disk, overrides, sample);
    Order order = builder.order(quota);
    EngineState state =
        new EngineState(
            sample.elapsed(),
            List.copyOf(phases),
            guards.watches(),
            overrides,
            ending == null ? order : order.halted(),
            builder.ramped(),
            diskBlindSince,
            throttled,
            ending);
    return new Engine.Decision(state, timeline.events());
  }
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SearchScope;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.engine.search.SearchLimits;
import io.lagdrill.engine.search.SearchRates;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchTracker;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The working copy of the state during one step of the {@link Engine}. */
final class EngineStep {
  /**
   * A longer pause aborts the drill, so that a forgotten one does not occupy a cluster for ever.
   */
  private static final double MAX_PAUSE_SECONDS = 3600;

  private final Drill drill;
  private final DiskProtection disk;
  private final EngineState before;
  private final TickSample sample;
  private final EventCollector timeline;
  private final List<PhaseState> phases;
  private PhaseSchedule schedule;
  private GuardSet guards;
  private OperatorOverrides overrides;
  private double throttledSeconds;
  private long quota;
  private boolean held;
  private @Nullable Double diskBlindSince;
  private @Nullable SearchState search;
  private @Nullable DrillEnding ending;

  EngineStep(PhaseSchedule schedule, DiskProtection disk, EngineState before, TickSample sample) {
    this.schedule = schedule;
    this.disk = disk;
    this.before = before;
    this.sample = sample;
    drill = schedule.drill();

    timeline = new EventCollector(sample.elapsed());
    phases = new ArrayList<>(before.phases());
    overrides = before.overrides();
    throttledSeconds = before.throttledSeconds();
    quota = before.order().load().quota();
    diskBlindSince = before.diskStaleSince();
    search = before.search();
    ending = before.ending();
    guards = new GuardSet(drill, guardedPhase(), before.guards());
  }

  /** A search that tops its backlog up is under the guards of the phase that built it. */
  private Phase guardedPhase() {
    return search != null && search.activity() instanceof SearchState.TopUp
        ? SearchScope.of(drill).backlog()
        : schedule.phase();
  }

  Engine.Decision first() {
    beginPhase(0, 0);
    guards = guards.started(before, sample, timeline);
    checkAbortConditions();
    return decision();
  }

  Engine.Decision next(List<EngineCommand> commands) {
    held = commands.contains(new EngineCommand.Hold());
    if (ending == null
        && commands.stream()
            .noneMatch(command ->
                command instanceof EngineCommand.Resume
                    || command instanceof EngineCommand.Restart)) {
      observe();
    }
    commands.forEach(this::apply);
    checkAbortConditions();
    Double pausedAt = overrides.pausedAt();
    if (pausedAt != null && sample.elapsed() - pausedAt > MAX_PAUSE_SECONDS) {
      abort("paused for over an hour");
    }
    // A search answers a `degrade` guard by stopping its drain, as it does for any other limit.
    if (ending == null && search == null && guards.shouldDegrade()) {
      degrade();
    }
    if (ending == null && !overrides.paused() && current().clock() > 0) {
      endPhase(outcome());
    }
    return decision();
  }

  private void checkAbortConditions() {
    MissingDiskReading missingReading =
        MissingDiskReading.after(
            diskBlindSince, disk.staleReading(drill, sample), sample, timeline);
    diskBlindSince = missingReading.since();
    disk.breach(sample)
        .or(() -> missingReading.abortReason(sample))
        .or(() -> guards.abortReason(sample))
        .ifPresent(this::abort);
  }

  private void observe() {
    Set<String> ramping =
        before.rampLimited().stream()
            .filter(key -> ThrottledFlows.isLimitedByCap(key, before.order(), sample))
            .collect(toSet());
    boolean loadRamping = ramping.remove(ThrottledFlows.LOAD);
    ramping.removeIf(guards::holdsBack);
    updatePhase(state -> state.after(sample, overrides.paused(), loadRamping, heldForDisk()));

    if (schedule.phase() instanceof Phase.Recovery recovery) {
      RecoveryTracker tracker =
          new RecoveryTracker(
              schedule, recovery, before, guards.cappedGroups(), ramping, sample, timeline);
      updatePhase(state -> state.mapRecovery(tracker::after));
    }
    if (!overrides.paused() && drill.groups().keySet().stream().anyMatch(this::heldBack)) {
      throttledSeconds += sample.seconds();
    }
    guards = guards.after(before, sample, timeline);
    if (search != null && schedule.phase() instanceof Phase.Search phase && !overrides.paused()) {
      search = searchTracker(phase).after(search);
      guards = guards.forPhase(guardedPhase());
    }
  }

  private SearchTracker searchTracker(Phase.Search phase) {
    SearchScope scope = SearchScope.of(drill);
    return new SearchTracker(
        phase,
        new SearchRates(scope, phase),
        new SearchLimits(drill, guards.limitsOf(scope), sample),
        Set.copyOf(before.rampLimited()),
        text -> timeline.add(TimelineEvent.Type.STEP, text));
  }

  /** Gives up the rate that a search is holding. Its steps go too if they no longer apply. */
  private void interruptSearch(boolean keepSteps) {
    if (search != null && search.result() == null) {
      search = SearchState.resting(keepSteps ? search.steps() : List.of(), sample.elapsed());
      guards = guards.forPhase(guardedPhase());
    }
  }

  /**
   * Returns the messages a second that disk protection, and no guard, held back in the last tick.
   */
  private double heldForDisk() {
    PhaseState running = before.current();
    double allowed =
        Math.min(
            schedule.rate(running.clock(), running.fromRate()),
            Math.min(guards.loadCap(), guards.rampCap(ThrottledFlows.LOAD)));
    return before.rampLimited().contains(ThrottledFlows.LOAD) && Double.isFinite(allowed)
        ? Math.max(0, allowed - before.order().load().highestRate())
        : 0;
  }

  private boolean heldBack(String group) {
    RecoveryState recovery = before.current().recovery();
    boolean meantToRun =
        !(schedule.phase() instanceof Phase.Backlog backlog)
            || backlog.consumers().of(group).running();
    return meantToRun
        && (guards.holdsBack(group)
            || (recovery != null && recovery.waitsForRequiredGroups(drill, group)));
  }

  private void apply(EngineCommand command) {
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
    } else if (command instanceof EngineCommand.Restart) {
      PhaseState waiting = phases.remove(phases.size() - 1);
      beginPhase(waiting.index(), waiting.fromRate());
      if (overrides.paused()) {
        disturb("ctl pause");
      }
    } else if (command instanceof EngineCommand.Skip) {
      disturb("ctl skip");
      timeline.add(TimelineEvent.Type.NOTE, schedule.phase().name() + " skipped by ctl");
      endPhase(PhaseState.Outcome.SKIPPED);
    } else if (command instanceof EngineCommand.Tune tune) {
      overrides = overrides.after(tune, sample.elapsed());
      timeline.add(
          TimelineEvent.Type.NOTE,
          "ctl set " + tune.text() + (search == null ? "" : ", so the search starts over"));
      interruptSearch(false);
    }
  }

  private void resume(EngineCommand.Resume resume) {
    ending = null;
    overrides = overrides.pausedSince(null);
    guards = guards.started(before, sample, timeline);
    diskBlindSince = null;
    // Messages sent after the last recorded tick are in the lag but not in the count of sends, so
    // the old quota no longer applies.
    quota = 0;
    updatePhase(PhaseState::reopened);
    disturb("resume");
    // The servers and the guards may have changed since the steps were taken.
    interruptSearch(false);
    timeline.add(
        TimelineEvent.Type.NOTE,
        "resumed after a gap of " + HumanFormat.seconds(resume.gapSeconds()));
  }

  /** Jumps to the next recovery, unless one is running, and marks it as degraded. */
  private void degrade() {
    if (current().recovery() == null) {
      OptionalInt recovery =
          IntStream.range(current().index(), drill.phases().size())
              .filter(index -> drill.phases().get(index).drainsBacklog())
              .findFirst();
      if (recovery.isEmpty()) {
        abort("a guard called for degrade, and no recovery phase is left to enter");
        return;
      }
      updatePhase(state -> state.withOutcome(PhaseState.Outcome.DEGRADED));
      beginPhase(recovery.getAsInt(), 0);
    }
    updatePhase(state -> state.mapRecovery(RecoveryState::degrade));
  }

  private PhaseState.Outcome outcome() {
    PhaseState state = current();

    boolean done =
        search != null
            ? search.result() != null
            : state.recovery() != null
                ? state.recovery().allCaughtUp()
                : state.clock() + PhaseSchedule.HALF_TICK >= schedule.lengthSeconds()
                    || BacklogTarget.of(schedule)
                        .filter(target -> target.reached(sample))
                        .isPresent();
    if (done) {
      return PhaseState.Outcome.DONE;
    }
    return state.timeoutClock() + PhaseSchedule.HALF_TICK >= schedule.timeoutSeconds()
        ? PhaseState.Outcome.TIMED_OUT
        : PhaseState.Outcome.RUNNING;
  }

  private void endPhase(PhaseState.Outcome outcome) {
    if (outcome == PhaseState.Outcome.RUNNING) {
      return;
    }
    updatePhase(state -> state.withOutcome(outcome));
    PhaseState state = current();
    if (state.rampingSeconds() > 0) {
      timeline.add(
          TimelineEvent.Type.STEP,
          "the load of %s was %s for %s"
              .formatted(
                  schedule.phase().name(),
                  disk.describeSlowdown(
                      drill,
                      Guard.Action.THROTTLE_LOAD,
                      sample.value(Gauge.KAFKA_WRITTEN.key()).orElse(0.0)),
                  HumanFormat.wholeSeconds(state.rampingSeconds())));
    }
    if (outcome == PhaseState.Outcome.TIMED_OUT) {
      String text =
          "%s timed out after %s at %s"
              .formatted(
                  schedule.phase().name(),
                  HumanFormat.seconds(state.timeoutClock()),
                  describeLag());
      if (state.recovery() != null) {
        end(new DrillEnding(DrillEnding.Kind.TIMED_OUT, text));
        return;
      }
      timeline.add(TimelineEvent.Type.PHASE, text);
    }
    if (state.index() + 1 == drill.phases().size()) {
      end(new DrillEnding(DrillEnding.Kind.FINISHED, "every phase has run"));
      return;
    }
    double ordered = before.order().load().perSecond();
    beginPhase(
        state.index() + 1,
        Double.isFinite(ordered) ? ordered : state.produced() / Math.max(1, state.clock()));
  }

  private void beginPhase(int index, double fromRate) {
    schedule = new PhaseSchedule(drill, drill.phases().get(index));
    Phase phase = schedule.phase();
    RecoveryState recovery =
        phase instanceof Phase.Recovery ? RecoveryTracker.begin(schedule, sample) : null;
    phases.add(PhaseState.begin(index, sample.elapsed(), fromRate, recovery).withPeakLag(maxLag()));
    guards = guards.forPhase(phase);
    search =
        phase instanceof Phase.Search
            ? SearchState.resting(search == null ? List.of() : search.steps(), sample.elapsed())
            : null;
    quota = 0;
    if (held) {
      return;
    }
    String goal = "for " + HumanFormat.seconds(schedule.lengthSeconds());
    if (phase instanceof Phase.Recovery budgeted) {
      goal = "from %s, within %s".formatted(describeLag(), HumanFormat.duration(budgeted.budget()));
    } else if (phase instanceof Phase.Search) {
      goal = "from " + describeLag();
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

  private void end(DrillEnding drillEnding) {
    ending = drillEnding;
    timeline.add(TimelineEvent.Type.PHASE, "the drill ends: " + drillEnding.reason());
  }

  /**
   * Records that the time of a recovery, or the current hold of a search, is no longer meaningful.
   */
  private void disturb(String by) {
    updatePhase(state -> state.mapRecovery(recovery -> recovery.disturb(by)));
    interruptSearch(true);
  }

  private String describeLag() {
    return sample.groups().values().stream().allMatch(group -> group.lag() != null)
        ? "a lag of " + HumanFormat.count((double) maxLag())
        : "an unknown lag";
  }

  /** Returns the largest lag that is known. */
  private long maxLag() {
    return sample.groups().values().stream()
        .mapToLong(group -> requireNonNullElse(group.lag(), 0L))
        .max()
        .orElse(0);
  }

  private PhaseState current() {
    return phases.getLast();
  }

  private void updatePhase(UnaryOperator<PhaseState> change) {
    phases.set(phases.size() - 1, change.apply(current()));
  }

  private Engine.Decision decision() {
    OrderBuilder builder =
        new OrderBuilder(schedule, current(), search, guards, disk, overrides, sample);
    // Consumers that were stopped stay so, because their joining is part of the recovery.
    Order order = held ? before.order().halted() : builder.order(quota);
    EngineState state =
        new EngineState(
            sample.elapsed(),
            List.copyOf(phases),
            guards.states(),
            overrides,
            ending == null ? order : order.halted(),
            builder.ramped(),
            diskBlindSince,
            throttledSeconds,
            search,
            ending);
    return new Engine.Decision(state, timeline.events());
  }
}

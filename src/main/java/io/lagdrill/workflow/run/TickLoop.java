package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.report.live.RunObserver;
import io.lagdrill.runtime.fault.CacheDropper;
import io.lagdrill.runtime.fault.ExternalGroupController;
import io.lagdrill.runtime.fault.FaultScheduler;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.probe.LagProbe;
import io.lagdrill.runtime.probe.LagReading;
import io.lagdrill.runtime.sampler.TickSampler;
import io.lagdrill.workflow.control.ControlChannel;
import io.lagdrill.workflow.control.ControlRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Once a second, takes a sample, steps the engine and sends its order. This thread touches neither
 * the disk nor the terminal, so that neither can keep it from stopping the load.
 */
final class TickLoop {
  private static final Logger LOG = Logger.getLogger(TickLoop.class.getName());
  private static final double TICK_SECONDS = 1;

  /** Lag is requested this long before a tick, and awaited for twice as long after it. */
  private static final double LAG_LEAD_SECONDS = 0.1;

  private static final double JOIN_TIMEOUT_SECONDS = 120;

  /** What the loop reads. */
  record Inputs(
      LagProbe lagProbe,
      TickSampler sampler,
      ControlChannel control,
      StopConditions stopConditions) {}

  /** What carries out the engine's decisions, and what records and shows them. */
  record Outputs(
      CumulativeExecutor executor,
      FaultScheduler faults,
      ExternalGroupController externalGroups,
      CacheDropper cacheDropper,
      RunRecorder recorder,
      RunTimeline timeline,
      RunObserver observer) {}

  private final Engine engine;
  private final Inputs in;
  private final Outputs out;
  private final DrillClock clock;
  private final UnaryOperator<String> redact;
  private final Path clientLog;
  private final BackgroundObserver display;
  private final Queue<ControlRequest> requests = new ConcurrentLinkedQueue<>();
  private final List<EngineCommand> commands = new ArrayList<>();
  private LagReading lags = LagReading.NONE;
  private Tally tally = Tally.NONE;

  /**
   * Whether the current phase is waiting for the canaries' baseline or for a cache to be dropped.
   */
  private boolean held;

  /** When the canaries' baseline ends, once it has begun. */
  private @Nullable Double baselineEnd;

  /** {@code clientLog} is the file that an error points the user to. */
  TickLoop(
      Engine engine,
      Inputs in,
      Outputs out,
      DrillClock clock,
      UnaryOperator<String> redact,
      Path clientLog) {
    this.engine = engine;
    this.in = in;
    this.out = out;
    this.clock = clock;
    this.redact = redact;
    this.clientLog = clientLog;
    display = new BackgroundObserver(out.observer);
  }

  /** Runs the drill to its end, from its start or from the state that an earlier process left. */
  EngineState run(@Nullable EngineState earlier) throws InterruptedException {
    try (display;
        ControlChannel.Subscription _ = in.control.listen(requests::add)) {
      return tickUntilEnded(earlier);
    }
  }

  private EngineState tickUntilEnded(@Nullable EngineState earlier) throws InterruptedException {
    Function<TickSample, Engine.Decision> begin =
        sample ->
            earlier == null
                ? engine.start(sample)
                : engine.step(
                    earlier,
                    sample,
                    List.of(new EngineCommand.Resume(sample.elapsed() - earlier.elapsed())));
    TickSample sample = awaitGroupsAndReadings(begin);
    EngineState state = apply(null, withEarlyCommands(begin.apply(sample), sample), sample);
    clock.resetJumpCheck();
    double due = sample.elapsed();
    try {
      while (state.ending() == null) {
        due = Math.max(due + TICK_SECONDS, clock.getAsDouble() + TICK_SECONDS / 2);
        sleepUntil(due - LAG_LEAD_SECONDS, state.order());
        requestLag();
        sleepUntil(due, state.order());
        sample = sample(2 * LAG_LEAD_SECONDS);
        state = apply(state, step(state, sample), sample);
        commands.clear();
      }
    } catch (RuntimeException | Error e) {
      out.executor.order(state.order().halted());
      LOG.log(Level.SEVERE, "the run loop stopped", e);
      state =
          endAfterFailure(state, redact.apply(DrillException.explain("the run loop stopped", e)));
    }
    out.faults.undoAllNow();
    return state;
  }

  /** Steps the engine. A phase that must wait is held, with nothing running and no time counted. */
  private Engine.Decision step(EngineState state, TickSample sample) {
    boolean wasHeld = held;
    if (wasHeld) {
      commands.add(0, new EngineCommand.Restart());
    }
    Engine.Decision decision = engine.step(state, sample, List.copyOf(commands));
    held = decision.state().ending() == null ? mustWait(decision.state()) : wasHeld;
    if (held) {
      commands.add(new EngineCommand.Hold());
    }
    return held ? engine.step(state, sample, List.copyOf(commands)) : decision;
  }

  private boolean mustWait(EngineState state) {
    return awaitsBaseline(state) || awaitsCacheDrop(state);
  }

  private boolean awaitsBaseline(EngineState state) {
    double seconds = engine.drill().idleBaselineSeconds();
    if (seconds == 0 || state.phases().size() > 1 || state.current().clock() > 0) {
      return false;
    }
    if (baselineEnd == null) {
      baselineEnd = state.elapsed() + seconds - PhaseSchedule.HALF_TICK;
      out.timeline.note(
          "the canaries run alone for " + HumanFormat.seconds(seconds) + ", as their baseline");
    }
    return state.elapsed() < baselineEnd;
  }

  /**
   * A recovery that a guard began with `degrade` is meant to relieve the servers, and does not
   * wait.
   */
  private boolean awaitsCacheDrop(EngineState state) {
    PhaseState phase = state.current();
    return phase.clock() == 0
        && (phase.recovery() == null || !phase.recovery().degraded())
        && !out.cacheDropper.prepare(phase.index());
  }

  /**
   * Applies the commands that came during the start before the first order, so an abort sends
   * nothing.
   */
  private Engine.Decision withEarlyCommands(Engine.Decision first, TickSample sample) {
    held = first.state().ending() == null && !isEnding() && mustWait(first.state());
    if (held) {
      commands.add(new EngineCommand.Hold());
    }
    if (commands.isEmpty() || first.state().ending() != null) {
      return first;
    }
    Engine.Decision next = engine.step(first.state(), sample, List.copyOf(commands));
    commands.clear();
    return new Engine.Decision(
        next.state(),
        Stream.concat(
                first.events().stream()
                    .filter(event -> !held || event.type() != TimelineEvent.Type.PHASE),
                next.events().stream())
            .toList());
  }

  /** Ends the last good state without the engine or a sample, since either may be what failed. */
  private EngineState endAfterFailure(EngineState last, String why) {
    out.timeline.add(
        new TimelineEvent(clock.getAsDouble(), TimelineEvent.Type.PHASE, "the drill ends: " + why));
    return last.ended(new DrillEnding(DrillEnding.Kind.BROKEN, why));
  }

  /**
   * Lets the groups form before the first phase begins, so that no figure includes their joining.
   * It also waits for the first readings of that phase's guards and of disk protection.
   */
  private TickSample awaitGroupsAndReadings(Function<TickSample, Engine.Decision> begin)
      throws InterruptedException {
    requestLag();
    TickSample sample = sample(5);
    EngineState first = begin.apply(sample).state();
    Order idle = first.order().halted();
    double deadline = clock.getAsDouble() + JOIN_TIMEOUT_SECONDS;
    do {
      send(idle);
      clock.resetJumpCheck();
      sleepUntil(clock.getAsDouble() + 0.2, idle);
      requestLag();
      sample = sample(5);
      if (clock.getAsDouble() > deadline && !in.sampler.formingGroups().isEmpty()) {
        end(
            DrillEnding.Kind.BROKEN,
            "%s did not form within %s; see %s"
                .formatted(
                    String.join(" and ", in.sampler.formingGroups()),
                    HumanFormat.seconds(JOIN_TIMEOUT_SECONDS),
                    clientLog));
      }
    } while ((!in.sampler.formingGroups().isEmpty() || engine.awaitsReading(first, sample))
        && !isEnding());
    return sample;
  }

  private void requestLag() {
    in.lagProbe.startReading(out.executor.total().load().settled());
  }

  private TickSample sample(double lagTimeoutSeconds) {
    lags = in.lagProbe.latest(Seconds.duration(lagTimeoutSeconds));
    tally = out.executor.total();
    Optional.ofNullable(tally.failure()).ifPresent(why -> end(DrillEnding.Kind.BROKEN, why));
    return in.sampler.take(
        tally, lags, clock.getAsDouble(), out.faults.inForce(), clock.takeStallSeconds());
  }

  /**
   * Sleeps until a time on the drill's clock. If the drill must end, it halts the load and returns.
   */
  private void sleepUntil(double elapsed, Order inForce) throws InterruptedException {
    while (!isEnding()) {
      collectCommands();
      double left = elapsed - clock.getAsDouble();
      if (isEnding()) {
        out.executor.order(inForce.halted());
      } else if (left <= 0) {
        return;
      }
      NANOSECONDS.sleep((long) (Math.min(isEnding() ? 0.05 : left, 0.1) * 1e9));
    }
  }

  private void collectCommands() {
    while (!requests.isEmpty()) {
      ControlRequest request = requests.remove();
      request
          .command()
          .ifPresentOrElse(
              commands::add,
              () ->
                  out.timeline.add(
                      new TimelineEvent(
                          requireNonNullElse(request.at(), clock.getAsDouble()),
                          TimelineEvent.Type.NOTE,
                          request.text())));
    }
    in.stopConditions.check().ifPresent(ending -> end(ending.kind(), ending.reason()));
  }

  private void end(DrillEnding.Kind kind, String reason) {
    commands.add(new EngineCommand.End(new DrillEnding(kind, redact.apply(reason))));
  }

  private boolean isEnding() {
    return commands.stream().anyMatch(EngineCommand.End.class::isInstance);
  }

  private EngineState apply(
      @Nullable EngineState before, Engine.Decision decision, TickSample sample) {
    EngineState state = decision.state();
    boolean restarted = commands.contains(new EngineCommand.Restart());
    boolean newPhase =
        before == null || (restarted && !held) || before.phases().size() != state.phases().size();
    if (newPhase || state.ending() != null) {
      in.sampler.newPhase();
      out.timeline.addTransition(state, out.recorder);
    }
    decision.events().forEach(out.timeline::add);
    send(held ? out.faults.applyInForce(state.order()) : out.faults.apply(state));
    if (state.ending() == null) {
      out.externalGroups.apply(state.order());
    }
    if (before != null) {
      out.recorder.tick(before, state, restarted, sample, tally, lags, clock.now());
    }
    save(state);
    display.tick(state, sample, out.timeline.flush(out.recorder));
    return state;
  }

  private void send(Order order) {
    in.sampler.expect(order, clock.getAsDouble());
    out.executor.order(order);
  }

  void save(EngineState state) {
    out.recorder.save(
        new RunProgress(state, out.executor.tallies(), in.sampler.rebalances()),
        out.executor.ledger());
  }
}

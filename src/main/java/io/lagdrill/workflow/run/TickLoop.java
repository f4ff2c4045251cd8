package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.runtime.fault.ExternalGroupController;
import io.lagdrill.runtime.fault.FaultScheduler;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.probe.LagProbe;
import io.lagdrill.runtime.probe.LagReading;
import io.lagdrill.runtime.sampler.TickSampler;
import io.lagdrill.workflow.control.ControlChannel;
import io.lagdrill.workflow.control.ControlRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ticks the engine once a second: samples, steps and orders. Its thread touches neither the disk
 * nor the terminal, so that nothing there can keep it from stopping the load.
 */
final class TickLoop {
  private static final Logger LOG = Logger.getLogger(TickLoop.class.getName());
  private static final double TICK = 1;

  /** Lag is asked for this long before a tick, and waited for twice as long after it. */
  private static final double LAG_LEAD = 0.1;

  private static final double JOIN_PATIENCE = 120;

  private final Run run;
  private final Engine engine;
  private final CumulativeExecutor executor;
  private final LagProbe lagProbe;
  private final TickSampler sampler;
  private final RunRecorder recorder;
  private final FaultScheduler faults;
  private final ExternalGroupController external;
  private final DrillClock clock;
  private final BackgroundObserver display;
  private final Queue<ControlRequest> requests = new ConcurrentLinkedQueue<>();
  private final List<EngineCommand> commands = new ArrayList<>();
  private LagReading lags = LagReading.NONE;
  private Tally tally = Tally.NONE;

  TickLoop(
      Run run,
      Engine engine,
      CumulativeExecutor executor,
      LagProbe lagProbe,
      TickSampler sampler,
      RunRecorder recorder,
      FaultScheduler faults,
      ExternalGroupController external) {
    this.run = run;
    this.engine = engine;
    this.executor = executor;
    this.lagProbe = lagProbe;
    this.sampler = sampler;
    this.recorder = recorder;
    this.faults = faults;
    this.external = external;
    clock = run.clock;
    display = new BackgroundObserver(run.context.observer());
  }

  /** Runs the drill to its end, from its start or from where an earlier process left it. */
  EngineState run(@Nullable EngineState earlier) throws InterruptedException {
    try (display;
        ControlChannel.Listening unused =
            new ControlChannel(run.directory()).listen(requests::add)) {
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
    TickSample sample = gather(begin);
    EngineState state = act(null, obeying(begin.apply(sample), sample), sample);
    clock.forget();
    double due = sample.elapsed();
    try {
      while (state.ending() == null) {
        due = Math.max(due + TICK, clock.getAsDouble() + TICK / 2);
        await(due - LAG_LEAD, state.order());
        lagProbe.ask(executor.total().load().settled());
        await(due, state.order());
        sample = sample(2 * LAG_LEAD);
        state = act(state, engine.step(state, sample, List.copyOf(commands)), sample);
        commands.clear();
      }
    } catch (RuntimeException | Error e) {
      executor.order(state.order().halted());
      LOG.log(Level.SEVERE, "the run loop stopped", e);
      state = broken(state, run.redact(DrillException.explain("the run loop stopped", e)));
    }
    faults.undoAllNow();
    return state;
  }

  /**
   * What was asked for during the start applies before the first order, so an abort sends nothing.
   */
  private Engine.Decision obeying(Engine.Decision first, TickSample sample) {
    if (commands.isEmpty() || first.state().ending() != null) {
      return first;
    }
    Engine.Decision then = engine.step(first.state(), sample, List.copyOf(commands));
    commands.clear();
    return new Engine.Decision(
        then.state(), Stream.concat(first.events().stream(), then.events().stream()).toList());
  }

  /** The last good state, ended without the engine or a sample, either of which may be at fault. */
  private EngineState broken(EngineState last, String why) {
    run.tell(
        new TimelineEvent(clock.getAsDouble(), TimelineEvent.Type.PHASE, "the drill ends: " + why));
    return last.ended(new DrillEnding(DrillEnding.Kind.BROKEN, why));
  }

  /**
   * Has the groups form before the first phase begins, so that no figure includes their joining. It
   * also waits for the first readings of that phase's guards and of disk protection.
   */
  private TickSample gather(Function<TickSample, Engine.Decision> begin)
      throws InterruptedException {
    lagProbe.ask(executor.total().load().settled());
    TickSample sample = sample(5);
    EngineState first = begin.apply(sample).state();
    Order idle = first.order().halted();
    double deadline = clock.getAsDouble() + JOIN_PATIENCE;
    do {
      order(idle);
      clock.forget();
      await(clock.getAsDouble() + 0.2, idle);
      lagProbe.ask(executor.total().load().settled());
      sample = sample(5);
      if (clock.getAsDouble() > deadline && !sampler.unready().isEmpty()) {
        end(
            DrillEnding.Kind.BROKEN,
            "%s did not form within %s; see %s"
                .formatted(
                    String.join(" and ", sampler.unready()),
                    HumanFormat.seconds(JOIN_PATIENCE),
                    run.directory().log()));
      }
    } while ((!sampler.unready().isEmpty() || engine.awaitsReading(first, sample)) && !ending());
    return sample;
  }

  private TickSample sample(double patience) {
    lags = lagProbe.latest(Seconds.duration(patience));
    tally = executor.total();
    Optional.ofNullable(tally.failure()).ifPresent(why -> end(DrillEnding.Kind.BROKEN, why));
    return sampler.take(tally, lags, clock.getAsDouble(), faults.inForce(), clock.takeStall());
  }

  /**
   * Waits for a time, unless the drill is to end; in that case the load stops before anything else.
   */
  private void await(double until, Order inForce) throws InterruptedException {
    while (!ending()) {
      listen();
      double left = until - clock.getAsDouble();
      if (ending()) {
        executor.order(inForce.halted());
      } else if (left <= 0) {
        return;
      }
      NANOSECONDS.sleep((long) (Math.min(ending() ? 0.05 : left, 0.1) * 1e9));
    }
  }

  private void listen() {
    while (!requests.isEmpty()) {
      ControlRequest request = requests.remove();
      request
          .command()
          .ifPresentOrElse(
              commands::add,
              () ->
                  run.tell(
                      new TimelineEvent(
                          requireNonNullElse(request.at(), clock.getAsDouble()),
                          TimelineEvent.Type.NOTE,
                          request.text())));
    }
    run.context
        .signal()
        .get()
        .ifPresent(signal -> end(DrillEnding.Kind.INTERRUPTED, "stopped by " + signal));
    recorder
        .failure()
        .or(faults::failure)
        .or(run::presenceLost)
        .or(clock::upset)
        .ifPresent(why -> end(DrillEnding.Kind.BROKEN, why));
    external.failure().or(lagProbe::lostTopic).ifPresent(why -> end(DrillEnding.Kind.ABORTED, why));
    ChangeWindow window = engine.drill().window();
    if (window != null && !clock.now().isBefore(window.to())) {
      end(DrillEnding.Kind.ABORTED, "the window closed at " + window.to());
    }
  }

  private void end(DrillEnding.Kind kind, String reason) {
    commands.add(new EngineCommand.End(new DrillEnding(kind, run.redact(reason))));
  }

  private boolean ending() {
    return commands.stream().anyMatch(EngineCommand.End.class::isInstance);
  }

  private EngineState act(
      @Nullable EngineState before, Engine.Decision decision, TickSample sample) {
    EngineState state = decision.state();
    boolean newPhase = before == null || before.phases().size() != state.phases().size();
    if (newPhase || state.ending() != null) {
      sampler.newPhase();
      recorder.later(() -> run.journal.add(state));
    }
    decision.events().forEach(run::tell);
    order(faults.apply(state));
    if (state.ending() == null) {
      external.order(state.order());
    }
    if (before != null) {
      recorder.tick(before, state, sample, tally, lags, clock.now());
    }
    save(state);
    display.tick(state, sample, run.takeEvents(recorder::later));
    return state;
  }

  private void order(Order order) {
    sampler.expect(order, clock.getAsDouble());
    executor.order(order);
  }

  void save(EngineState state) {
    recorder.save(
        new RunProgress(state, executor.tallies(), sampler.rebalances()), executor.ledger());
  }
}

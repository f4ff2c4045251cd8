package io.lagdrill.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.drill.Window;
import io.lagdrill.engine.Command;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.State;
import io.lagdrill.error.Failure;
import io.lagdrill.fault.ExternalGroups;
import io.lagdrill.fault.Faults;
import io.lagdrill.journal.Progress;
import io.lagdrill.probe.LagProbe;
import io.lagdrill.probe.LagReading;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Sample;
import io.lagdrill.protocol.Tally;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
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
final class Loop {
  private static final Logger LOG = Logger.getLogger(Loop.class.getName());
  private static final double TICK = 1;

  /** Lag is asked for this long before a tick, and waited for twice as long after it. */
  private static final double LAG_LEAD = 0.1;

  private static final double JOIN_PATIENCE = 120;

  private final Run run;
  private final Engine engine;
  private final Roster roster;
  private final LagProbe lagProbe;
  private final Sampler sampler;
  private final Recorder recorder;
  private final Faults faults;
  private final ExternalGroups external;
  private final DrillClock clock;
  private final BackgroundObserver display;
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final List<Command> commands = new ArrayList<>();
  private LagReading lags = LagReading.NONE;
  private Tally tally = Tally.NONE;

  Loop(
      Run run,
      Engine engine,
      Roster roster,
      LagProbe lagProbe,
      Sampler sampler,
      Recorder recorder,
      Faults faults,
      ExternalGroups external) {
    this.run = run;
    this.engine = engine;
    this.roster = roster;
    this.lagProbe = lagProbe;
    this.sampler = sampler;
    this.recorder = recorder;
    this.faults = faults;
    this.external = external;
    clock = run.clock;
    display = new BackgroundObserver(run.surroundings.observer());
  }

  /** Runs the drill to its end, from its start or from where an earlier process left it. */
  State run(@Nullable State earlier) throws InterruptedException {
    try (display;
        Mailbox.Listening unused = new Mailbox(run.directory()).listen(requests::add)) {
      return tickUntilEnded(earlier);
    }
  }

  private State tickUntilEnded(@Nullable State earlier) throws InterruptedException {
    Function<Sample, Engine.Decision> begin =
        sample ->
            earlier == null
                ? engine.start(sample)
                : engine.step(
                    earlier,
                    sample,
                    List.of(new Command.Resume(sample.elapsed() - earlier.elapsed())));
    Sample sample = gather(begin);
    State state = act(null, obeying(begin.apply(sample), sample), sample);
    clock.forget();
    double due = sample.elapsed();
    try {
      while (state.ending() == null) {
        due = Math.max(due + TICK, clock.getAsDouble() + TICK / 2);
        await(due - LAG_LEAD, state.order());
        lagProbe.ask(roster.total().load().settled());
        await(due, state.order());
        sample = sample(2 * LAG_LEAD);
        state = act(state, engine.step(state, sample, List.copyOf(commands)), sample);
        commands.clear();
      }
    } catch (RuntimeException | Error e) {
      roster.order(state.order().halted());
      LOG.log(Level.SEVERE, "the run loop stopped", e);
      state = broken(state, run.redact(Failure.explain("the run loop stopped", e)));
    }
    faults.cutShort();
    return state;
  }

  /**
   * What was asked for during the start applies before the first order, so an abort sends nothing.
   */
  private Engine.Decision obeying(Engine.Decision first, Sample sample) {
    if (commands.isEmpty() || first.state().ending() != null) {
      return first;
    }
    Engine.Decision then = engine.step(first.state(), sample, List.copyOf(commands));
    commands.clear();
    return new Engine.Decision(
        then.state(), Stream.concat(first.events().stream(), then.events().stream()).toList());
  }

  /** The last good state, ended without the engine or a sample, either of which may be at fault. */
  private State broken(State last, String why) {
    run.tell(new Event(clock.getAsDouble(), Event.Type.PHASE, "the drill ends: " + why));
    return last.ended(new Ending(Ending.Kind.BROKEN, why));
  }

  /**
   * Has the groups form before the first phase begins, so that no figure includes their joining. It
   * also waits for the first readings of that phase's guards and of disk protection.
   */
  private Sample gather(Function<Sample, Engine.Decision> begin) throws InterruptedException {
    lagProbe.ask(roster.total().load().settled());
    Sample sample = sample(5);
    State first = begin.apply(sample).state();
    Order idle = first.order().halted();
    double deadline = clock.getAsDouble() + JOIN_PATIENCE;
    do {
      order(idle);
      clock.forget();
      await(clock.getAsDouble() + 0.2, idle);
      lagProbe.ask(roster.total().load().settled());
      sample = sample(5);
      if (clock.getAsDouble() > deadline && !sampler.unready().isEmpty()) {
        end(
            Ending.Kind.BROKEN,
            "%s did not form within %s; see %s"
                .formatted(
                    String.join(" and ", sampler.unready()),
                    Human.seconds(JOIN_PATIENCE),
                    run.directory().log()));
      }
    } while ((!sampler.unready().isEmpty() || engine.awaitsReading(first, sample)) && !ending());
    return sample;
  }

  private Sample sample(double patience) {
    lags = lagProbe.latest(Seconds.duration(patience));
    tally = roster.total();
    Optional.ofNullable(tally.failure()).ifPresent(why -> end(Ending.Kind.BROKEN, why));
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
        roster.order(inForce.halted());
      } else if (left <= 0) {
        return;
      }
      NANOSECONDS.sleep((long) (Math.min(ending() ? 0.05 : left, 0.1) * 1e9));
    }
  }

  private void listen() {
    while (!requests.isEmpty()) {
      Request request = requests.remove();
      request
          .command()
          .ifPresentOrElse(
              commands::add,
              () ->
                  run.tell(
                      new Event(
                          requireNonNullElse(request.at(), clock.getAsDouble()),
                          Event.Type.NOTE,
                          request.text())));
    }
    run.surroundings
        .signal()
        .get()
        .ifPresent(signal -> end(Ending.Kind.INTERRUPTED, "stopped by " + signal));
    recorder
        .failure()
        .or(faults::trouble)
        .or(run::presenceLost)
        .or(clock::upset)
        .ifPresent(why -> end(Ending.Kind.BROKEN, why));
    external.failure().or(lagProbe::lostTopic).ifPresent(why -> end(Ending.Kind.ABORTED, why));
    Window window = engine.drill().window();
    if (window != null && !clock.now().isBefore(window.to())) {
      end(Ending.Kind.ABORTED, "the window closed at " + window.to());
    }
  }

  private void end(Ending.Kind kind, String reason) {
    commands.add(new Command.End(new Ending(kind, run.redact(reason))));
  }

  private boolean ending() {
    return commands.stream().anyMatch(Command.End.class::isInstance);
  }

  private State act(@Nullable State before, Engine.Decision decision, Sample sample) {
    State state = decision.state();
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
    roster.order(order);
  }

  void save(State state) {
    recorder.save(new Progress(state, roster.tallies(), sampler.rebalances()), roster.ledger());
  }
}

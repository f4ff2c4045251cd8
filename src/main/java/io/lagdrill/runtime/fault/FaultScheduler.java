package io.lagdrill.runtime.fault;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.JournalWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Begins each of the drill's faults when it is due, and applies the faults to the engine's orders.
 */
public final class FaultScheduler {
  private static final double HALF_TICK_SECONDS = 0.5;

  private final FaultFactory factory;
  private final FaultRecorder recorder;
  private final List<FaultRecord> earlierFaults;
  private final List<ActiveFault> occurrences = new ArrayList<>();

  /** When each fault is next due, in seconds of the current phase, by its index in the drill. */
  private final Map<Integer, Double> dueSeconds = new HashMap<>();

  private int phaseIndex = -1;

  /** {@code earlierFaults} are those that earlier processes wrote to the run's journal. */
  public FaultScheduler(
      FaultFactory factory,
      JournalWriter journal,
      List<FaultRecord> earlierFaults,
      DoubleSupplier clock,
      Consumer<TimelineEvent> events) {
    this.factory = factory;
    this.earlierFaults = earlierFaults;
    recorder = new FaultRecorder(journal, clock, events);
  }

  /** Undoes the faults of the given kinds that an earlier process left in force. */
  public void undoUnfinished(Predicate<FaultKind> kinds) {
    for (FaultRecord record : earlierFaults) {
      Fault fault = factory.drill().faults().get(record.fault());
      if (record.undone() == null && kinds.test(fault.kind())) {
        ActiveFault unfinished = new ActiveFault(record, factory.action(record), recorder);
        unfinished.endEarly();
        unfinished.undo();
      }
    }
  }

  /** Begins the faults that are due, and returns the state's order with all faults applied. */
  public Order apply(EngineState state) {
    if (state.ending() == null && !state.overrides().paused()) {
      beginDue(state);
    }
    return applyInForce(state.order());
  }

  /** Returns an order with the effects of the faults that have begun, and begins no other. */
  public Order applyInForce(Order order) {
    for (ActiveFault active : occurrences) {
      order = active.action.applyTo(order, active.inForce());
    }
    return order;
  }

  private void beginDue(EngineState state) {
    PhaseState running = state.current();
    if (running.index() != phaseIndex) {
      phaseIndex = running.index();
      schedulePhase(running);
    }
    for (Map.Entry<Integer, Double> next : dueSeconds.entrySet()) {
      int index = next.getKey();
      boolean stillInForce =
          occurrences.stream()
              .anyMatch(active -> active.record().fault() == index && active.inForce());
      if (next.getValue() <= running.clock() + HALF_TICK_SECONDS && !stillInForce) {
        Fault fault = factory.drill().faults().get(index);
        next.setValue(nextDue(fault, running.clock() + HALF_TICK_SECONDS));
        begin(index, fault, state.elapsed());
      }
    }
  }

  /** Schedules the faults of a phase. A resumed phase does not repeat those that already began. */
  private void schedulePhase(PhaseState running) {
    Phase current = factory.drill().phases().get(running.index());
    Set<Integer> alreadyBegun =
        earlierFaults.stream()
            .filter(record -> record.begun() >= running.start())
            .map(FaultRecord::fault)
            .collect(Collectors.toSet());
    dueSeconds.clear();
    List<Fault> faults = factory.drill().faults();
    for (int index = 0; index < faults.size(); index++) {
      Fault fault = faults.get(index);
      if (current.is(fault.during())) {
        dueSeconds.put(
            index,
            alreadyBegun.contains(index)
                ? nextDue(
                    fault, Math.max(Seconds.of(fault.after()), running.clock() + HALF_TICK_SECONDS))
                : Seconds.of(fault.after()));
      }
    }
  }

  /** Returns when a fault repeats next, given a phase time that is past its first occurrence. */
  private static double nextDue(Fault fault, double clock) {
    double first = Seconds.of(fault.after());

    if (fault.every() == null) {
      return Double.POSITIVE_INFINITY;
    }
    double every = Seconds.of(fault.every());
    return first + (Math.floor((clock - first) / every) + 1) * every;
  }

  private void begin(int index, Fault fault, double elapsed) {
    List<FaultRecord> all =
        Stream.concat(earlierFaults.stream(), occurrences.stream().map(ActiveFault::record))
            .toList();
    String target =
        factory.target(fault, (int) all.stream().filter(record -> record.fault() == index).count());
    FaultRecord record = new FaultRecord(all.size() + 1, index, target, elapsed, null);
    FaultAction action = factory.action(record);
    Duration length = action.length(fault.length());

    recorder.addEvent(
        "fault %d, for %s: %s"
            .formatted(record.number(), HumanFormat.duration(length), action.describe()));
    ActiveFault active = new ActiveFault(record, action, recorder);
    occurrences.add(active);
    active.start(length);
  }

  /** Returns why the drill must stop, if a fault could not be undone or recorded. */
  public Optional<String> failure() {
    return recorder.failure();
  }

  public boolean inForce() {
    return occurrences.stream().anyMatch(ActiveFault::inForce);
  }

  /** Starts the undo of every fault that is in force, and does not wait for it. */
  public void undoAllNow() {
    occurrences.forEach(ActiveFault::endEarly);
  }

  public void awaitUndone() throws InterruptedException {
    for (ActiveFault active : occurrences) {
      active.awaitUndone();
    }
  }
}

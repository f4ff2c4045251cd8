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
 * Begins each fault at its time. Each is in the journal before it is done, so none is forgotten.
 */
public final class FaultScheduler {
  private static final double HALF_TICK = 0.5;

  private final FaultFactory factory;
  private final FaultRecorder recorder;
  private final List<FaultRecord> earlier;
  private final List<ActiveFault> occurrences = new ArrayList<>();

  /** By fault, when on the current phase's clock it is next due. */
  private final Map<Integer, Double> due = new HashMap<>();

  private int phase = -1;

  /** {@code earlier} are the faults that the run's journal has already. */
  public FaultScheduler(
      FaultFactory factory,
      JournalWriter journal,
      List<FaultRecord> earlier,
      DoubleSupplier clock,
      Consumer<TimelineEvent> events) {
    this.factory = factory;
    this.earlier = earlier;
    recorder = new FaultRecorder(journal, clock, events);
  }

  /** Undoes what an earlier process left broken, of some kinds. */
  public void undoUnfinished(Predicate<FaultKind> kinds) {
    for (FaultRecord owed : earlier) {
      Fault fault = factory.drill().faults().get(owed.fault());
      if (owed.undone() == null && kinds.test(fault.kind())) {
        ActiveFault left = new ActiveFault(owed, factory.action(owed), recorder);
        left.cutShort();
        left.undo();
      }
    }
  }

  /** Begins those that are due, and gives the state's order as they bend it. */
  public Order apply(EngineState state) {
    if (state.ending() == null && !state.steering().paused()) {
      beginDue(state);
    }
    Order order = state.order();
    for (ActiveFault active : occurrences) {
      order = active.action.applyTo(order, active.inForce());
    }
    return order;
  }

  private void beginDue(EngineState state) {
    PhaseState running = state.current();
    if (running.index() != phase) {
      phase = running.index();
      plan(running);
    }
    for (Map.Entry<Integer, Double> next : due.entrySet()) {
      int index = next.getKey();
      boolean stillOn =
          occurrences.stream().anyMatch(one -> one.record().fault() == index && one.inForce());
      if (next.getValue() <= running.clock() + HALF_TICK && !stillOn) {
        Fault fault = factory.drill().faults().get(index);
        next.setValue(after(fault, running.clock() + HALF_TICK));
        begin(index, fault, state.elapsed());
      }
    }
  }

  /** A phase that is resumed does not repeat the faults that it has had. */
  private void plan(PhaseState running) {
    Phase current = factory.drill().phases().get(running.index());
    Set<Integer> had =
        earlier.stream()
            .filter(record -> record.begun() >= running.start())
            .map(FaultRecord::fault)
            .collect(Collectors.toSet());
    due.clear();
    List<Fault> faults = factory.drill().faults();
    for (int index = 0; index < faults.size(); index++) {
      Fault fault = faults.get(index);
      if (current.is(fault.during())) {
        due.put(
            index,
            had.contains(index)
                ? after(fault, Math.max(Seconds.of(fault.after()), running.clock() + HALF_TICK))
                : Seconds.of(fault.after()));
      }
    }
  }

  /** When it is next due, on a clock that has passed its first time. */
  private static double after(Fault fault, double clock) {
    double first = Seconds.of(fault.after());

    if (fault.every() == null) {
      return Double.POSITIVE_INFINITY;
    }
    double every = Seconds.of(fault.every());
    return first + (Math.floor((clock - first) / every) + 1) * every;
  }

  private void begin(int index, Fault fault, double elapsed) {
    List<FaultRecord> all =
        Stream.concat(earlier.stream(), occurrences.stream().map(ActiveFault::record)).toList();
    String target =
        factory.target(fault, (int) all.stream().filter(record -> record.fault() == index).count());
    FaultRecord record = new FaultRecord(all.size() + 1, index, target, elapsed, null);
    FaultAction action = factory.action(record);
    Duration length = factory.length(fault, target);

    recorder.tell(
        "fault %d, for %s: %s"
            .formatted(record.number(), HumanFormat.duration(length), action.describe()));
    ActiveFault active = new ActiveFault(record, action, recorder);
    occurrences.add(active);
    active.start(length);
  }

  /** Why the drill must not go on: a fault cannot be undone, or cannot be recorded. */
  public Optional<String> failure() {
    return recorder.trouble();
  }

  public boolean inForce() {
    return occurrences.stream().anyMatch(ActiveFault::inForce);
  }

  /** Has all that are in force undone now. */
  public void undoAllNow() {
    occurrences.forEach(ActiveFault::cutShort);
  }

  public void awaitUndone() throws InterruptedException {
    for (ActiveFault active : occurrences) {
      active.awaitUndone();
    }
  }
}

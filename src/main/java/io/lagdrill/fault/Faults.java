package io.lagdrill.fault;

import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.State;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.Journal;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Order;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Begins each fault at its time. Each is in the journal before it is done, so none is forgotten.
 */
public final class Faults {
  private static final double HALF_TICK = 0.5;

  private final Stage stage;
  private final Journal journal;
  private final Witness witness;
  private final List<FaultRecord> earlier;
  private final List<Occurrence> occurrences = new ArrayList<>();

  /** By fault, when on the current phase's clock it is next due. */
  private final Map<Integer, Double> due = new HashMap<>();

  private int phase = -1;

  /** Puts what happens on the timeline and in the journal, from any thread. */
  record Witness(Journal journal, DoubleSupplier clock, Consumer<Event> events) {
    void tell(String text) {
      events.accept(new Event(clock.getAsDouble(), Event.Type.FAULT, text));
    }

    void undone(FaultRecord record) {
      journal.add(
          new FaultRecord(
              record.number(),
              record.fault(),
              record.target(),
              record.begun(),
              clock.getAsDouble()));
      tell("fault " + record.number() + " is undone");
    }
  }

  /** {@code earlier} are the faults that the run's journal has already. */
  public Faults(
      Stage stage,
      Journal journal,
      List<FaultRecord> earlier,
      DoubleSupplier clock,
      Consumer<Event> events) {
    this.stage = stage;
    this.journal = journal;
    this.earlier = earlier;
    witness = new Witness(journal, clock, events);
  }

  /** Undoes what an earlier process left broken, of some kinds. */
  public void undoOwed(Predicate<Fault.Kind> kinds) {
    for (FaultRecord owed : earlier) {
      Fault fault = stage.drill().faults().get(owed.fault());
      if (owed.undone() == null && kinds.test(fault.kind())) {
        Occurrence.undo(owed, stage.breakage(fault, owed.number(), owed.target()), witness);
      }
    }
  }

  /** Begins those that are due, and gives the state's order as they bend it. */
  public Order apply(State state) {
    if (state.ending() == null && !state.steering().paused()) {
      beginDue(state);
    }
    Order order = state.order();
    for (Occurrence occurrence : occurrences) {
      order = occurrence.breakage.bend(order, occurrence.inForce());
    }
    return order;
  }

  private void beginDue(State state) {
    PhaseRecord running = state.current();
    if (running.index() != phase) {
      phase = running.index();
      plan(stage.drill().phases().get(phase), running.clock());
    }
    for (Map.Entry<Integer, Double> next : due.entrySet()) {
      int index = next.getKey();
      boolean stillOn =
          occurrences.stream().anyMatch(one -> one.record.fault() == index && one.inForce());
      if (next.getValue() <= running.clock() + HALF_TICK && !stillOn) {
        Fault fault = stage.drill().faults().get(index);
        next.setValue(after(fault, running.clock() + HALF_TICK));
        begin(index, fault, state.elapsed());
      }
    }
  }

  /** A phase that is resumed does not repeat the faults that it has had. */
  private void plan(Phase current, double clock) {
    due.clear();
    List<Fault> faults = stage.drill().faults();
    for (int index = 0; index < faults.size(); index++) {
      Fault fault = faults.get(index);
      if (fault.during().equals(current.name()) || fault.during().equals(current.kind().key())) {
        due.put(index, clock == 0 ? Seconds.of(fault.after()) : after(fault, clock + HALF_TICK));
      }
    }
  }

  private static double after(Fault fault, double clock) {
    double first = Seconds.of(fault.after());
    if (first > clock) {
      return first;
    }
    if (fault.every() == null) {
      return Double.POSITIVE_INFINITY;
    }
    double every = Seconds.of(fault.every());
    return first + (Math.floor((clock - first) / every) + 1) * every;
  }

  private void begin(int index, Fault fault, double elapsed) {
    List<FaultRecord> all =
        Stream.concat(earlier.stream(), occurrences.stream().map(one -> one.record)).toList();
    String target =
        stage.target(fault, (int) all.stream().filter(record -> record.fault() == index).count());
    FaultRecord record = new FaultRecord(all.size() + 1, index, target, elapsed, null);
    Breakage breakage = stage.breakage(fault, record.number(), target);
    Duration length = stage.length(fault, target);
    journal.add(record);
    witness.tell(
        "fault %d, for %s: %s"
            .formatted(record.number(), Human.duration(length), breakage.describe()));
    Occurrence occurrence = new Occurrence(record, breakage, length, witness);
    occurrences.add(occurrence);
    occurrence.start();
  }

  public boolean inForce() {
    return occurrences.stream().anyMatch(Occurrence::inForce);
  }

  /** Has all that are in force undone now. */
  public void cutShort() {
    occurrences.forEach(Occurrence::cutShort);
  }

  public void awaitUndone() throws InterruptedException {
    for (Occurrence occurrence : occurrences) {
      occurrence.awaitUndone();
    }
  }
}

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
public final class Faults {
  private static final double HALF_TICK = 0.5;

  private final Stage stage;
  private final Witness witness;
  private final List<FaultRecord> earlier;
  private final List<Occurrence> occurrences = new ArrayList<>();

  /** By fault, when on the current phase's clock it is next due. */
  private final Map<Integer, Double> due = new HashMap<>();

  private int phase = -1;

  /** {@code earlier} are the faults that the run's journal has already. */
  public Faults(
      Stage stage,
      Journal journal,
      List<FaultRecord> earlier,
      DoubleSupplier clock,
      Consumer<Event> events) {
    this.stage = stage;
    this.earlier = earlier;
    witness = new Witness(journal, clock, events);
  }

  /** Undoes what an earlier process left broken, of some kinds. */
  public void undoOwed(Predicate<Fault.Kind> kinds) {
    for (FaultRecord owed : earlier) {
      Fault fault = stage.drill().faults().get(owed.fault());
      if (owed.undone() == null && kinds.test(fault.kind())) {
        Occurrence left = new Occurrence(owed, stage.breakage(owed), witness);
        left.cutShort();
        left.undo();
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
      plan(running);
    }
    for (Map.Entry<Integer, Double> next : due.entrySet()) {
      int index = next.getKey();
      boolean stillOn =
          occurrences.stream().anyMatch(one -> one.record().fault() == index && one.inForce());
      if (next.getValue() <= running.clock() + HALF_TICK && !stillOn) {
        Fault fault = stage.drill().faults().get(index);
        next.setValue(after(fault, running.clock() + HALF_TICK));
        begin(index, fault, state.elapsed());
      }
    }
  }

  /** A phase that is resumed does not repeat the faults that it has had. */
  private void plan(PhaseRecord running) {
    Phase current = stage.drill().phases().get(running.index());
    Set<Integer> had =
        earlier.stream()
            .filter(record -> record.begun() >= running.start())
            .map(FaultRecord::fault)
            .collect(Collectors.toSet());
    due.clear();
    List<Fault> faults = stage.drill().faults();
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
        Stream.concat(earlier.stream(), occurrences.stream().map(Occurrence::record)).toList();
    String target =
        stage.target(fault, (int) all.stream().filter(record -> record.fault() == index).count());
    FaultRecord record = new FaultRecord(all.size() + 1, index, target, elapsed, null);
    Breakage breakage = stage.breakage(record);
    Duration length = stage.length(fault, target);

    witness.tell(
        "fault %d, for %s: %s"
            .formatted(record.number(), Human.duration(length), breakage.describe()));
    Occurrence occurrence = new Occurrence(record, breakage, witness);
    occurrences.add(occurrence);
    occurrence.start(length);
  }

  /** Why the drill must not go on: a fault cannot be undone, or cannot be recorded. */
  public Optional<String> trouble() {
    return witness.trouble();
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

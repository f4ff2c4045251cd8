package io.lagdrill.fault;

import io.lagdrill.error.Failure;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.Journal;
import io.lagdrill.protocol.Event;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Puts what happens to faults on the timeline and in the journal, from any thread. */
final class Witness {
  private final Journal journal;
  private final DoubleSupplier clock;
  private final Consumer<Event> events;
  private volatile @Nullable String trouble;

  Witness(Journal journal, DoubleSupplier clock, Consumer<Event> events) {
    this.journal = journal;
    this.clock = clock;
    this.events = events;
  }

  void tell(String text) {
    events.accept(new Event(clock.getAsDouble(), Event.Type.FAULT, text));
  }

  /** False if it could not be written. */
  boolean note(FaultRecord record) {
    try {
      journal.add(record);
      return true;
    } catch (Failure unwritable) {
      trouble = unwritable.getMessage();
      return false;
    }
  }

  void undone(FaultRecord record) {
    note(record.undoneAt(clock.getAsDouble()));
    tell("fault " + record.number() + " is undone");
  }

  void stuck(FaultRecord record, Exception cause) {
    String text =
        "fault %d could not be undone: %s".formatted(record.number(), Failure.rootCause(cause));
    trouble = text;
    tell(text);
  }

  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }
}

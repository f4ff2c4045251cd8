package io.lagdrill.runtime.fault;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.JournalWriter;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Puts what happens to faults on the timeline and in the journal, from any thread. */
final class FaultRecorder {
  private final JournalWriter journal;
  private final DoubleSupplier clock;
  private final Consumer<TimelineEvent> events;
  private volatile @Nullable String trouble;

  FaultRecorder(JournalWriter journal, DoubleSupplier clock, Consumer<TimelineEvent> events) {
    this.journal = journal;
    this.clock = clock;
    this.events = events;
  }

  void tell(String text) {
    events.accept(new TimelineEvent(clock.getAsDouble(), TimelineEvent.Type.FAULT, text));
  }

  /** False if it could not be written. */
  boolean note(FaultRecord record) {
    try {
      journal.add(record);
      return true;
    } catch (DrillException unwritable) {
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
        "fault %d could not be undone: %s"
            .formatted(record.number(), DrillException.rootCause(cause));
    trouble = text;
    tell(text);
  }

  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }
}

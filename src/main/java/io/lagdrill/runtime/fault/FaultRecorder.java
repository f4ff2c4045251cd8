package io.lagdrill.runtime.fault;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.JournalWriter;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Records the progress of faults on the timeline and in the journal. Any thread may call it. */
final class FaultRecorder {
  private final JournalWriter journal;
  private final DoubleSupplier clock;
  private final Consumer<TimelineEvent> events;
  private volatile @Nullable String failure;

  FaultRecorder(JournalWriter journal, DoubleSupplier clock, Consumer<TimelineEvent> events) {
    this.journal = journal;
    this.clock = clock;
    this.events = events;
  }

  void addEvent(String text) {
    events.accept(new TimelineEvent(clock.getAsDouble(), TimelineEvent.Type.FAULT, text));
  }

  /** Writes the record to the journal, and returns whether that succeeded. */
  boolean write(FaultRecord record) {
    try {
      journal.add(record);
      return true;
    } catch (DrillException unwritable) {
      failure = unwritable.getMessage();
      return false;
    }
  }

  void undone(FaultRecord record) {
    write(record.undoneAt(clock.getAsDouble()));
    addEvent("fault " + record.number() + " is undone");
  }

  void undoFailed(FaultRecord record, Exception cause) {
    String text =
        "fault %d could not be undone: %s"
            .formatted(record.number(), DrillException.rootCause(cause));
    failure = text;
    addEvent(text);
  }

  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }
}

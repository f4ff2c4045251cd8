package io.lagdrill.workflow.run;

import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.JournalWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.DoubleSupplier;
import java.util.function.UnaryOperator;

/** Collects a run's events from any thread, and passes them to the journal and the webhook. */
final class RunTimeline {
  private final JournalWriter journal;
  private final WebhookNotifier notifier;
  private final UnaryOperator<String> redact;
  private final DoubleSupplier clock;
  private final Queue<TimelineEvent> pending = new ConcurrentLinkedQueue<>();

  RunTimeline(
      JournalWriter journal,
      WebhookNotifier notifier,
      UnaryOperator<String> redact,
      DoubleSupplier clock) {
    this.journal = journal;
    this.notifier = notifier;
    this.redact = redact;
    this.clock = clock;
  }

  /** Returns the time on the drill's clock, in seconds. */
  double elapsed() {
    return clock.getAsDouble();
  }

  void add(TimelineEvent event) {
    pending.add(new TimelineEvent(event.elapsed(), event.type(), redact.apply(event.text())));
  }

  void note(String text) {
    add(new TimelineEvent(elapsed(), TimelineEvent.Type.NOTE, text));
  }

  /**
   * Journals and posts the events that were added since the last call, and returns them.
   *
   * @param writer runs the writes to the journal
   */
  List<TimelineEvent> flush(Executor writer) {
    List<TimelineEvent> events = new ArrayList<>();
    while (!pending.isEmpty()) {
      TimelineEvent event = pending.remove();
      events.add(event);
      writer.execute(() -> journal.add(event));
      if (event.type() == TimelineEvent.Type.PHASE || event.type() == TimelineEvent.Type.GUARD) {
        notifier.post(event.text());
      }
    }
    return events;
  }

  /** Journals the engine's state at a change of phase or at the drill's end. */
  void addTransition(EngineState state, Executor writer) {
    writer.execute(() -> journal.add(state));
  }

  /** Posts a last message to the webhook, and waits briefly for it to be sent. */
  void announce(String text) {
    notifier.post(text);
    notifier.flush();
  }
}

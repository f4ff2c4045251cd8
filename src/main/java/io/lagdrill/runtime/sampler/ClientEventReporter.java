package io.lagdrill.runtime.sampler;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Adds timeline events for the breaker changes, skipped records and errors that tallies show. */
final class ClientEventReporter {
  private final Consumer<TimelineEvent> events;
  private final Set<String> groupsWithForeignRecords = new HashSet<>();
  private final Set<String> reportedNotices = new HashSet<>();
  private boolean sendErrorReported;

  ClientEventReporter(Consumer<TimelineEvent> events) {
    this.events = events;
  }

  /** Reports the first failed send, and each notice once. */
  void reportLoad(LoadTally load, double now) {
    load.notices().stream()
        .filter(reportedNotices::add)
        .forEach(notice -> add(now, TimelineEvent.Type.NOTE, notice));
    if (load.lastError() != null && !sendErrorReported) {
      sendErrorReported = true;
      add(
          now,
          TimelineEvent.Type.NOTE,
          "some sends failed and count as unconfirmed: " + load.lastError());
    }
  }

  /** Reports what happened to a group during a tick. Foreign records are reported only once. */
  void reportGroup(String name, ClientSignals clients) {
    double now = clients.to();
    GroupTally.Gauges levels = clients.now().group(name).gauges();
    boolean opened = clients.increase(name, GroupTally.Counter.BREAKER_OPENS) > 0;
    if (opened) {
      String cause = requireNonNullElse(levels.lastError(), "writes are slow");
      add(now, TimelineEvent.Type.BREAKER, "the breaker of " + name + " opens: " + cause);
    }
    if (!levels.breakerOpen() && (opened || clients.before().group(name).gauges().breakerOpen())) {
      add(now, TimelineEvent.Type.BREAKER, "the breaker of " + name + " closes");
    }
    long deleted = clients.increase(name, GroupTally.Counter.VANISHED);
    if (deleted > 0) {
      add(
          now,
          TimelineEvent.Type.NOTE,
          "%s messages were deleted from Kafka before %s read them"
              .formatted(HumanFormat.exact(deleted), name));
    }
    if (clients.increase(name, GroupTally.Counter.FOREIGN) > 0
        && groupsWithForeignRecords.add(name)) {
      add(now, TimelineEvent.Type.NOTE, name + " passes over records that the drill did not send");
    }
  }

  private void add(double now, TimelineEvent.Type type, String text) {
    events.accept(new TimelineEvent(now, type, text));
  }
}

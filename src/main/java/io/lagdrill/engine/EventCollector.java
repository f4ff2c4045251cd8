package io.lagdrill.engine;

import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.ArrayList;
import java.util.List;

/** Collects the timeline events of one engine step. */
final class EventCollector {
  private final double elapsed;
  private final List<TimelineEvent> events = new ArrayList<>();

  EventCollector(double elapsed) {
    this.elapsed = elapsed;
  }

  void add(TimelineEvent.Type type, String text) {
    events.add(new TimelineEvent(elapsed, type, text));
  }

  List<TimelineEvent> events() {
    return List.copyOf(events);
  }
}

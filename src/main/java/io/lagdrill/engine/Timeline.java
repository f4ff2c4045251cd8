package io.lagdrill.engine;

import io.lagdrill.protocol.Event;
import java.util.ArrayList;
import java.util.List;

/** Collects the events of one step. */
final class Timeline {
  private final double elapsed;
  private final List<Event> events = new ArrayList<>();

  Timeline(double elapsed) {
    this.elapsed = elapsed;
  }

  void add(Event.Type type, String text) {
    events.add(new Event(elapsed, type, text));
  }

  List<Event> events() {
    return List.copyOf(events);
  }
}

package io.lagdrill.journal;

import io.lagdrill.engine.State;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Json;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Appends to {@code journal.jsonl}. A line is on the disk when its call returns. */
public final class Journal {
  private final Path file;
  private final UnaryOperator<String> redact;

  /** Text passes through {@code redact}, because an event may quote a server or a driver. */
  public Journal(RunDirectory directory, UnaryOperator<String> redact) {
    this.file = directory.journal();
    this.redact = redact;
  }

  public void add(Header header) {
    append("header", header);
  }

  public void add(Rig rig) {
    append("rig", rig);
  }

  public void add(Event event) {
    append("event", new Event(event.elapsed(), event.type(), redact.apply(event.text())));
  }

  public void add(State state) {
    append("state", state);
  }

  public void add(FaultRecord fault) {
    append("fault", fault);
  }

  public void add(AuditRecord audit) {
    append("audit", audit);
  }

  /** Records that the run's objects are gone from the servers. */
  public void cleaned() {
    append("cleaned", true);
  }

  private synchronized void append(String key, Object value) {
    Lines.append(file, Json.write(Map.of(key, value)) + "\n", true);
  }
}

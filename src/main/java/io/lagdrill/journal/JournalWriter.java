package io.lagdrill.journal;

import io.lagdrill.core.Json;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Appends to {@code journal.jsonl}. Every line outlives a kill. Those that say what there is to
 * undo outlive a power cut too; events and states do not wait for the disk, which the drill is
 * loading.
 */
public final class JournalWriter {
  private final Path file;
  private final UnaryOperator<String> redact;

  /** Text passes through {@code redact}, because an event may quote a server or a driver. */
  public JournalWriter(RunDirectory directory, UnaryOperator<String> redact) {
    this.file = directory.journal();
    this.redact = redact;
  }

  public void add(RunHeader header) {
    append("header", header, true);
  }

  /** Records Kafka's id of each topic that the run has created, by its name on the cluster. */
  public void topics(Map<String, String> ids) {
    append("topics", ids, true);
  }

  /** Records where the directory is, each time that a process begins to drill from it. */
  public void add(RunLocation location) {
    append("location", location, true);
  }

  /** Records what each external group's `count` gave before the drill. */
  public void rowsBefore(Map<String, Long> counts) {
    append("rows_before", counts, false);
  }

  public void add(EnvironmentInfo environment) {
    append("rig", environment, true);
  }

  public void add(TimelineEvent event) {
    append(
        "event",
        new TimelineEvent(event.elapsed(), event.type(), redact.apply(event.text())),
        false);
  }

  public void add(EngineState state) {
    append("state", state, false);
  }

  public void add(FaultRecord fault) {
    String why = fault.failure();
    append("fault", why == null ? fault : fault.failed(redact.apply(why)), true);
  }

  /** Records that an external group is about to be paused, or has been resumed. */
  public void paused(String group, boolean paused) {
    append("paused", Map.of(group, paused), true);
  }

  public void add(AuditRecord audit) {
    append("audit", audit, true);
  }

  /** Records that the run's objects are gone from the servers. */
  public void cleaned() {
    append("cleaned", true, true);
  }

  private synchronized void append(String key, Object value, boolean durable) {
    AppendOnlyFile.append(file, Json.write(Map.of(key, value)) + "\n", durable);
  }
}

package io.lagdrill.journal;

import io.lagdrill.core.Json;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.format.EventMapper;
import io.lagdrill.journal.format.StateMapper;
import io.lagdrill.journal.format.StoredState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Appends to {@code journal.jsonl}. Every line survives a kill. Lines that say what must be undone
 * are also synced, so they survive a power cut. Events and states are not synced, because the drill
 * may be saturating the disk.
 */
public final class JournalWriter {
  private final Path file;
  private final UnaryOperator<String> redact;

  /** The phases of the last state that this writer is known to have appended. */
  private List<PhaseState> writtenPhases = List.of();

  /** Creates a writer that redacts the text of events and faults, which may quote a server. */
  public JournalWriter(RunDirectory directory, UnaryOperator<String> redact) {
    this.file = directory.journal();
    this.redact = redact;
  }

  public void add(RunHeader header) {
    append("header", header.toStored(), true);
  }

  /** Records Kafka's id of each topic that the run has created, by its name on the cluster. */
  public void topics(Map<String, String> ids) {
    append("topics", ids, true);
  }

  /** Records a subject that the run has registered, with the id of its schema. */
  public void subject(String name, int schemaId) {
    append("subjects", Map.of(name, schemaId), true);
  }

  /** Records where the directory is, each time that a process starts or resumes the drill. */
  public void add(RunLocation location) {
    append("location", location, true);
  }

  /** Records the result of each external group's row count query before the drill. */
  public void rowsBefore(Map<String, Long> counts) {
    append("rows_before", counts, false);
  }

  public void add(EnvironmentInfo environment) {
    append("rig", environment, true);
  }

  public void add(TimelineEvent event) {
    TimelineEvent redacted =
        new TimelineEvent(event.elapsed(), event.type(), redact.apply(event.text()));
    append("event", EventMapper.toStored(redacted), false);
  }

  /**
   * Records a state, leaving out the phases that are the same as in the previous one. A writer's
   * first state is complete, and so is the one after a failed write, so no line depends on one that
   * may be missing.
   */
  public synchronized void add(EngineState state) {
    StoredState stored = StateMapper.toStored(state, writtenPhases);
    writtenPhases = List.of();
    append("state", stored, false);
    writtenPhases = state.phases();
  }

  public void add(FaultRecord fault) {
    String failure = fault.failure();
    append("fault", failure == null ? fault : fault.failed(redact.apply(failure)), true);
  }

  /** Records that an external group is about to be paused, or has been resumed. */
  public void paused(String group, boolean paused) {
    append("paused", Map.of(group, paused), true);
  }

  /**
   * Records that the brokers' cache was dropped for the recovery at an index of the drill's phases.
   */
  public void cold(int phase) {
    append("cold", phase, false);
  }

  /** Records the locks that this process saw the sinks wait for. */
  public void locks(List<LockWait> waits) {
    if (!waits.isEmpty()) {
      append("locks", waits, false);
    }
  }

  public void add(AuditRecord audit) {
    append("audit", audit, true);
  }

  /** Records that the run's objects are gone from the servers. */
  public void cleaned() {
    append("cleaned", true, true);
  }

  private synchronized void append(String key, Object value, boolean sync) {
    AppendOnlyFile.append(file, Json.write(Map.of(key, value)) + "\n", sync);
  }
}

package io.lagdrill.journal;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run as its directory records it, which is all that the analysis may use. The journal is read at
 * once and every other file on first use, so a damaged file stops only the commands that need it.
 */
public final class StoredRun {
  private final JournalReader journal;
  private final List<TimelineEvent> events;
  private final List<FaultRecord> faults;
  private final Lazy<Drill> drill;
  private final Lazy<Optional<RunProgress>> progress;
  private final Lazy<TimeSeries> series;
  private final Lazy<List<PartitionRow>> partitions;
  private final Lazy<List<WorkerRow>> workers;
  private final Lazy<List<CanaryRow>> canaries;

  /** A value that is read when it is first needed. */
  private static final class Lazy<T> {
    private final Supplier<T> reader;
    private @Nullable T value;

    Lazy(Supplier<T> reader) {
      this.reader = reader;
    }

    T get() {
      if (value == null) {
        value = reader.get();
      }
      return value;
    }
  }

  StoredRun(RunDirectory directory) {
    journal = new JournalReader(directory);
    events =
        journal.events.stream().sorted(Comparator.comparingDouble(TimelineEvent::elapsed)).toList();
    faults = List.copyOf(journal.faultsByNumber.values());
    drill = new Lazy<>(() -> DrillLoader.recorded(directory.drill()));
    progress = new Lazy<>(() -> withLatestState(directory.readProgress()));
    series = new Lazy<>(() -> TimeSeries.read(directory.series()));
    partitions = new Lazy<>(() -> PartitionRow.read(directory.partitions()));
    workers = new Lazy<>(() -> WorkerRow.read(directory.workers()));
    canaries = new Lazy<>(() -> CanaryRow.read(directory.canaries()));
  }

  /**
   * Uses the journal's last state if it is newer than the saved progress, since a kill can fall
   * between the two writes.
   */
  private Optional<RunProgress> withLatestState(Optional<RunProgress> saved) {
    EngineState journaled = journal.lastState();
    if (journaled == null
        || saved.filter(it -> it.state().elapsed() >= journaled.elapsed()).isPresent()) {
      return saved;
    }
    return Optional.of(
        new RunProgress(
            journaled,
            saved.map(RunProgress::tallies).orElse(Map.of()),
            saved.map(RunProgress::rebalances).orElse(Map.of())));
  }

  /** Reads every file now, and throws if one of them is damaged. */
  public void requireUndamaged() {
    List.of(drill, progress, series, partitions, workers, canaries).forEach(Lazy::get);
  }

  public RunHeader header() {
    return journal.header;
  }

  /** Returns the drill as it ran, without its secrets. */
  public Drill drill() {
    return drill.get();
  }

  /** Returns Kafka's id of each topic that the run created, by its name on the cluster. */
  public Map<String, String> topicIds() {
    return journal.topicIds;
  }

  /** Returns the id of the schema of each subject that the run registered. */
  public Map<String, Integer> subjects() {
    return Collections.unmodifiableMap(journal.subjects);
  }

  /** Returns how often a process has started or resumed the drill. Format 1 does not record it. */
  public int starts() {
    return journal.starts;
  }

  /** Returns where the directory was when the drill last ran. Format 1 does not record it. */
  public @Nullable RunLocation location() {
    return journal.location;
  }

  /** Returns each external group's {@code count} from before the drill. Format 1 has none. */
  public Map<String, Long> rowsBefore() {
    return journal.rowsBefore;
  }

  /** Returns the facts about the machines, or null if the run ended before it read them. */
  public @Nullable EnvironmentInfo environment() {
    return journal.environment;
  }

  /** Returns how far the run has got, or null if it ended before its first tick. */
  public @Nullable RunProgress progress() {
    return progress.get().orElse(null);
  }

  /** Returns the engine's state at the start of each phase, and each time that the drill ended. */
  public List<EngineState> transitions() {
    return Collections.unmodifiableList(journal.states);
  }

  /** Returns the timeline's events in order of time. */
  public List<TimelineEvent> events() {
    return events;
  }

  /** Returns the latest record of each occurrence of a fault, in the order in which they began. */
  public List<FaultRecord> faults() {
    return faults;
  }

  /** Returns the faults that may still be in force. */
  public List<FaultRecord> faultsToUndo() {
    return faults.stream().filter(fault -> fault.undone() == null).toList();
  }

  /** Returns the external groups that the run has paused and not resumed. */
  public Set<String> pausedGroups() {
    return new TreeSet<>(journal.pausedGroups);
  }

  /**
   * Returns whether the brokers' cache was dropped for the recovery at an index of the drill's
   * phases.
   */
  public boolean beganCold(int phase) {
    return journal.coldPhases.contains(phase);
  }

  /**
   * Returns the locks that the sinks were seen waiting for. A process that was killed records none.
   */
  public List<LockWait> lockWaits() {
    return Collections.unmodifiableList(journal.lockWaits);
  }

  /** Returns the latest audit, or null if there is none or the run has continued since. */
  public @Nullable AuditRecord audit() {
    AuditRecord audit = journal.lastAudit;
    RunProgress now = progress();
    return audit != null && (now == null || audit.elapsed() >= now.state().elapsed())
        ? audit
        : null;
  }

  /** Returns whether the run's objects have been removed from the servers. */
  public boolean cleaned() {
    return journal.cleaned;
  }

  /** Returns whether every phase has run. */
  public boolean finished() {
    DrillEnding ending = progress.get().map(now -> now.state().ending()).orElse(null);
    return ending != null && ending.kind() == DrillEnding.Kind.FINISHED;
  }

  public TimeSeries series() {
    return series.get();
  }

  public List<PartitionRow> partitions() {
    return partitions.get();
  }

  public List<CanaryRow> canaries() {
    return canaries.get();
  }

  public List<WorkerRow> workers() {
    return workers.get();
  }

  /** Returns how far the run's clock had got, in seconds. */
  public double elapsed() {
    RunProgress latest = progress();
    return latest == null ? 0 : latest.state().elapsed();
  }

  /** Returns the tallies of all of the run's processes, summed. */
  public Tally total() {
    RunProgress latest = progress();
    return latest == null ? Tally.NONE : latest.total();
  }
}

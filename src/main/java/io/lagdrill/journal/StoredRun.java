package io.lagdrill.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.core.Json;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as its directory has it: all that the analysis may know. The journal is read at once, and
 * each other file when it is first asked for, so a damaged file stops only what needs it.
 */
public final class StoredRun {
  private final List<JournalEntry> entries;
  private final RunHeader header;
  private final @Nullable EnvironmentInfo environment;
  private final Once<Drill> drill;
  private final Once<Optional<RunProgress>> progress;
  private final Once<TimeSeries> series;
  private final Once<List<PartitionRow>> partitions;
  private final Once<List<WorkerRow>> workers;
  private final List<TimelineEvent> events;
  private final List<FaultRecord> faults;

  /** A part that is read when it is first needed. */
  private static final class Once<T> {
    private final Supplier<T> reader;
    private @Nullable T value;

    Once(Supplier<T> reader) {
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
    entries = entries(directory);
    header = requireNonNull(entries.get(0).header());
    environment = last(JournalEntry::rig);
    drill = new Once<>(() -> DrillLoader.recorded(directory.drill()));
    progress = new Once<>(() -> latest(directory.readProgress()));
    series = new Once<>(() -> TimeSeries.read(directory.series()));
    partitions = new Once<>(() -> PartitionRow.read(directory.partitions()));
    workers = new Once<>(() -> WorkerRow.read(directory));
    events =
        all(JournalEntry::event).stream()
            .sorted(Comparator.comparingDouble(TimelineEvent::elapsed))
            .toList();
    Map<Integer, FaultRecord> byNumber = new TreeMap<>();
    all(JournalEntry::fault).forEach(fault -> byNumber.put(fault.number(), fault));
    faults = List.copyOf(byNumber.values());
  }

  private static List<JournalEntry> entries(RunDirectory directory) {
    List<JournalEntry> entries = new ArrayList<>();
    try {
      for (String line : AppendOnlyFile.read(directory.journal()).lines().toList()) {
        if (entries.isEmpty()) {
          requireKnownFormat(directory, line);
        }
        entries.add(Json.read(line, JournalEntry.class));
      }
    } catch (JsonProcessingException e) {
      throw DamagedFileErrors.in(directory.journal(), entries.size() + 1L, e);
    } catch (IOException e) {
      throw DamagedFileErrors.in(directory.journal(), e);
    }
    if (entries.isEmpty()) {
      throw directory.notARun();
    }
    return entries;
  }

  private static void requireKnownFormat(RunDirectory directory, String firstLine)
      throws JsonProcessingException {
    int format = Json.read(firstLine, JsonNode.class).path("header").path("format").asInt();
    if (format < 1 || format > RunHeader.FORMAT) {
      throw new UsageException(
          "%s has format %d, and this lagdrill reads formats up to %d; use the release that wrote it"
              .formatted(directory.path(), format, RunHeader.FORMAT));
    }
  }

  /** A kill can fall between a transition's line in the journal and that second's progress. */
  private Optional<RunProgress> latest(Optional<RunProgress> saved) {
    EngineState journaled = last(JournalEntry::state);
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

  /** Reads every file now, and so refuses one that is damaged. */
  public void requireUndamaged() {
    List.of(drill, progress, series, partitions, workers).forEach(Once::get);
  }

  public RunHeader header() {
    return header;
  }

  /** As it ran, without secrets. */
  public Drill drill() {
    return drill.get();
  }

  /** Kafka's id of each topic that the run created, by its name on the cluster. */
  public Map<String, String> topicIds() {
    return requireNonNullElse(last(JournalEntry::topics), Map.of());
  }

  /** Where the directory was when it last drilled; null in format 1. */
  public @Nullable RunLocation location() {
    return last(JournalEntry::location);
  }

  /** What each external group's `count` gave before the drill; empty in format 1. */
  public Map<String, Long> rowsBefore() {
    return requireNonNullElse(last(JournalEntry::rowsBefore), Map.of());
  }

  public @Nullable EnvironmentInfo environment() {
    return environment;
  }

  /** Null if the run ended before its first tick. */
  public @Nullable RunProgress progress() {
    return progress.get().orElse(null);
  }

  /** The engine's state as each phase began, and at each end of the drill. */
  public List<EngineState> transitions() {
    return all(JournalEntry::state);
  }

  /** In order of time. */
  public List<TimelineEvent> events() {
    return events;
  }

  public List<FaultRecord> faults() {
    return faults;
  }

  /** The faults that may still be in force. */
  public List<FaultRecord> faultsToUndo() {
    return faults.stream().filter(fault -> fault.undone() == null).toList();
  }

  /** The external groups that the run has paused and not resumed. */
  public Set<String> pausedGroups() {
    Map<String, Boolean> paused = new TreeMap<>();
    all(JournalEntry::paused).forEach(paused::putAll);
    paused.values().removeIf(still -> !still);
    return paused.keySet();
  }

  /** The latest, unless the run has gone on since. */
  public @Nullable AuditRecord audit() {
    AuditRecord audit = last(JournalEntry::audit);
    RunProgress now = progress();
    return audit != null && (now == null || audit.elapsed() >= now.state().elapsed())
        ? audit
        : null;
  }

  /** Whether its objects have been removed from the servers. */
  public boolean cleaned() {
    return last(JournalEntry::cleaned) != null;
  }

  /** Whether every phase has run. */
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

  public List<WorkerRow> workers() {
    return workers.get();
  }

  private <T> List<T> all(Function<JournalEntry, @Nullable T> key) {
    return entries.stream().flatMap(entry -> Stream.ofNullable(key.apply(entry))).toList();
  }

  private <T> @Nullable T last(Function<JournalEntry, @Nullable T> key) {
    for (int i = entries.size() - 1; i >= 0; i--) {
      T value = key.apply(entries.get(i));
      if (value != null) {
        return value;
      }
    }
    return null;
  }
}

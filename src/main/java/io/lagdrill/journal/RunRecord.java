package io.lagdrill.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.State;
import io.lagdrill.error.Refusal;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as its directory has it: all that the analysis may know.
 *
 * @param drill as it ran, without secrets
 * @param topicIds Kafka's id of each topic that the run created, by its name on the cluster
 * @param progress null if the run ended before its first tick
 * @param events in order of time
 * @param paused the external groups that the run has paused and not resumed
 * @param audit the latest, unless the run has gone on since
 * @param cleaned whether its objects have been removed from the servers
 */
public record RunRecord(
    Header header,
    Drill drill,
    Map<String, String> topicIds,
    @Nullable Rig rig,
    @Nullable Progress progress,
    List<Event> events,
    List<FaultRecord> faults,
    Set<String> paused,
    @Nullable AuditRecord audit,
    boolean cleaned,
    Series series,
    List<PartitionRow> partitions,
    List<WorkerRow> workers) {

  /** The faults that may still be in force. */
  public List<FaultRecord> owed() {
    return faults.stream().filter(fault -> fault.undone() == null).toList();
  }

  /** Whether every phase has run. */
  public boolean finished() {
    Ending ending = progress == null ? null : progress.state().ending();
    return ending != null && ending.kind() == Ending.Kind.FINISHED;
  }

  static RunRecord read(RunDirectory directory) throws IOException {
    List<String> lines = Lines.read(directory.journal()).lines().toList();
    if (lines.isEmpty()) {
      throw new Refusal(directory.path() + " is not a run directory: it has no journal.jsonl");
    }
    int format = Json.read(lines.get(0), JsonNode.class).path("header").path("format").asInt();
    if (format != Header.FORMAT) {
      throw new Refusal(
          "%s has format %d, and this lagdrill reads format %d; use the release that wrote it"
              .formatted(directory.path(), format, Header.FORMAT));
    }
    List<Entry> entries = new ArrayList<>();
    for (String line : lines) {
      entries.add(Json.read(line, Entry.class));
    }
    Progress progress = progress(directory, last(entries, Entry::state));
    AuditRecord audit = last(entries, Entry::audit);
    Map<Integer, FaultRecord> faults = new TreeMap<>();
    all(entries, Entry::fault).forEach(fault -> faults.put(fault.number(), fault));
    Map<String, Boolean> paused = new TreeMap<>();
    all(entries, Entry::paused).forEach(paused::putAll);
    paused.values().removeIf(still -> !still);
    return new RunRecord(
        requireNonNull(entries.get(0).header()),
        DrillFile.recorded(directory.drill()),
        requireNonNullElse(last(entries, Entry::topics), Map.of()),
        last(entries, Entry::rig),
        progress,
        all(entries, Entry::event).stream()
            .sorted(Comparator.comparingDouble(Event::elapsed))
            .toList(),
        List.copyOf(faults.values()),
        paused.keySet(),
        audit != null && (progress == null || audit.elapsed() >= progress.state().elapsed())
            ? audit
            : null,
        last(entries, Entry::cleaned) != null,
        Series.read(directory.series()),
        PartitionRow.read(directory.partitions()),
        WorkerRow.read(directory));
  }

  /** A kill can fall between a transition's line in the journal and that second's progress. */
  private static @Nullable Progress progress(RunDirectory directory, @Nullable State journaled)
      throws IOException {
    if (!Files.exists(directory.progress())) {
      return journaled == null ? null : new Progress(journaled, Map.of(), Map.of());
    }
    Progress saved = Json.read(Files.readString(directory.progress()), Progress.class);
    return journaled != null && journaled.elapsed() > saved.state().elapsed()
        ? new Progress(journaled, saved.tallies(), saved.rebalances())
        : saved;
  }

  private static <T> List<T> all(List<Entry> entries, Function<Entry, @Nullable T> key) {
    return entries.stream().flatMap(entry -> Stream.ofNullable(key.apply(entry))).toList();
  }

  private static <T> @Nullable T last(List<Entry> entries, Function<Entry, @Nullable T> key) {
    List<T> all = all(entries, key);
    return all.isEmpty() ? null : all.get(all.size() - 1);
  }
}

package io.lagdrill.journal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.core.Json;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.format.EventMapper;
import io.lagdrill.journal.format.StateMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads {@code journal.jsonl} in one pass, and keeps what its lines add up to. */
final class JournalReader {
  final RunHeader header;
  final List<TimelineEvent> events = new ArrayList<>();
  final List<EngineState> states = new ArrayList<>();
  final Map<Integer, FaultRecord> faultsByNumber = new TreeMap<>();
  final Set<String> pausedGroups = new TreeSet<>();
  final Set<Integer> coldPhases = new TreeSet<>();
  final List<LockWait> lockWaits = new ArrayList<>();
  Map<String, String> topicIds = Map.of();
  Map<String, Long> rowsBefore = Map.of();
  @Nullable RunLocation location;
  @Nullable EnvironmentInfo environment;
  @Nullable AuditRecord lastAudit;
  boolean cleaned;
  final Map<String, Integer> subjects = new TreeMap<>();
  int starts;

  JournalReader(RunDirectory directory) {
    List<String> lines = lines(directory);
    if (lines.isEmpty()) {
      throw directory.notARun();
    }
    int index = 0;
    try {
      header = header(directory, lines.get(0));
      for (index = 1; index < lines.size(); index++) {
        apply(Json.read(lines.get(index), JournalEntry.class));
      }
    } catch (UsageException unknownFormat) {
      throw unknownFormat;
    } catch (JsonProcessingException | RuntimeException e) {
      throw DamagedFileErrors.in(directory.journal(), index + 1L, e);
    }
  }

  private static List<String> lines(RunDirectory directory) {
    try {
      return AppendOnlyFile.read(directory.journal()).lines().toList();
    } catch (IOException e) {
      throw DamagedFileErrors.in(directory.journal(), e);
    }
  }

  /** Checks the format first, because the header of a later format may have other keys. */
  private static RunHeader header(RunDirectory directory, String line)
      throws JsonProcessingException {
    int format = Json.read(line, JsonNode.class).path("header").path("format").asInt();
    if (format < 1 || format > RunHeader.FORMAT) {
      throw new UsageException(
          "%s has format %d, and this lagdrill reads formats up to %d; use the release that wrote it"
              .formatted(directory.path(), format, RunHeader.FORMAT));
    }
    return RunHeader.fromStored(requireNonNull(Json.read(line, JournalEntry.class).header()));
  }

  private void apply(JournalEntry entry) {
    if (entry.event() != null) {
      events.add(EventMapper.fromStored(entry.event()));
    } else if (entry.state() != null) {
      EngineState previous = lastState();
      states.add(
          StateMapper.fromStored(entry.state(), previous == null ? List.of() : previous.phases()));
    } else if (entry.fault() != null) {
      faultsByNumber.put(entry.fault().number(), entry.fault());
    } else if (entry.paused() != null) {
      entry.paused().forEach(this::setPaused);
    } else if (entry.topics() != null) {
      topicIds = entry.topics();
    } else if (entry.rowsBefore() != null) {
      rowsBefore = entry.rowsBefore();
    } else if (entry.location() != null) {
      location = entry.location();
      starts++;
    } else if (entry.subjects() != null) {
      subjects.putAll(entry.subjects());
    } else if (entry.environment() != null) {
      environment = entry.environment();
    } else if (entry.cold() != null) {
      coldPhases.add(entry.cold());
    } else if (entry.locks() != null) {
      lockWaits.addAll(entry.locks());
    } else if (entry.audit() != null) {
      lastAudit = entry.audit();
    } else if (entry.cleaned() != null) {
      cleaned = true;
    }
  }

  private void setPaused(String group, boolean paused) {
    if (paused) {
      pausedGroups.add(group);
    } else {
      pausedGroups.remove(group);
    }
  }

  @Nullable EngineState lastState() {
    return states.isEmpty() ? null : states.getLast();
  }
}

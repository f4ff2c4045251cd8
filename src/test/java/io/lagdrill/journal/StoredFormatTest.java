package io.lagdrill.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.file.DrillOrigin;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.GuardState;
import io.lagdrill.engine.LowLagHistory;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.engine.PeakRateEstimate;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.ThroughputWindow;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchStep;
import io.lagdrill.journal.format.StoredLedger;
import io.lagdrill.journal.format.StoredProgress;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins the keys, words and columns of the current format. The sample files have every key, each
 * with a value of its own. If a test here fails after a rename, keep the stored name as it was.
 */
class StoredFormatTest {
  private static final Path SAMPLES = Path.of("src/test/resources/format-2");
  private static final SinkSpec SINK =
      new SinkSpec(SinkMode.SQL, 41, 42, SinkSpec.Payload.DIGEST, 43, "setup", "statement");
  private static final RunHeader HEADER =
      new RunHeader(
          2,
          "version",
          1,
          new RunNames(
              "backlog", "drain", Map.of("t", "topic"), Map.of("g", "group"), Map.of("g", "table")),
          new DrillOrigin("drill.yaml", true, List.of("set"), 0.5, false),
          "/srv/drills");
  private static final EnvironmentInfo ENVIRONMENT =
      new EnvironmentInfo(
          new EnvironmentInfo.Kafka(
              "kafka:9092",
              "cluster",
              1,
              Map.of("t", new EnvironmentInfo.TopicFacts(2, List.of(3), 4L, 5L, 6L)),
              7,
              8L,
              9L,
              10L,
              11L),
          new EnvironmentInfo.Postgres("db:5432", "17", true, 12, 13L, 14L),
          new EnvironmentInfo.Client(13, 14, "java", "system", false),
          Map.of("lag", "origin"));
  private static final TimelineEvent EVENT = new TimelineEvent(1, TimelineEvent.Type.NOTE, "text");
  private static final FaultRecord FAULT =
      new FaultRecord(1, 2, "g", 3, 4.0, "failure", new FaultRecord.ProcessId(5, 6));
  private static final List<LockWait> LOCKS =
      List.of(new LockWait("g", "tuple", "table", "holder", 2));
  private static final AuditRecord AUDIT =
      new AuditRecord(
          100,
          1,
          Map.of("g", new GroupAudit(2, 3, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 11L, 12L, "rejection")),
          "failure");

  @TempDir Path dir;

  @Test
  void theStoredRecordsUseNoTypeFromOutsideTheJournal() {
    Set<Class<?>> reached = new HashSet<>();
    List.of(JournalEntry.class, StoredProgress.class, StoredLedger.class)
        .forEach(root -> collect(root, reached));

    assertThat(reached)
        .hasSizeGreaterThan(40)
        .contains(GroupAudit.class)
        .allMatch(type ->
            type.getName().startsWith("java.")
                || type.isPrimitive()
                || (type.isRecord() && type.getName().startsWith("io.lagdrill.journal.")));
  }

  private static void collect(Type type, Set<Class<?>> reached) {
    if (type instanceof ParameterizedType generic) {
      collect(generic.getRawType(), reached);
      Arrays.stream(generic.getActualTypeArguments()).forEach(each -> collect(each, reached));
      return;
    }
    Class<?> plain = (Class<?>) type;
    if (reached.add(plain) && plain.isRecord()) {
      for (RecordComponent component : plain.getRecordComponents()) {
        collect(component.getGenericType(), reached);
      }
    }
  }

  @Test
  void writesTheSampleFiles() throws IOException {
    RunDirectory directory = new RunDirectory(dir);
    JournalWriter journal = new JournalWriter(directory, text -> text);
    journal.add(HEADER);
    journal.topics(Map.of("topic", "id"));
    journal.add(new RunLocation("/srv/drills/run", "1"));
    journal.rowsBefore(Map.of("app", 1L));
    journal.add(ENVIRONMENT);
    journal.add(EVENT);
    journal.add(state(1));
    journal.add(state(2));
    journal.add(FAULT);
    journal.paused("app", true);
    journal.cold(1);
    journal.locks(LOCKS);
    journal.add(AUDIT);
    journal.cleaned();
    directory.save(new RunProgress(state(2), Map.of("run", tally()), Map.of("g", 1)));
    directory.save(ledger());

    for (String name : List.of("journal.jsonl", "progress.json", "ledger.json")) {
      assertThat(withoutHistograms(dir.resolve(name)))
          .as(name)
          .isEqualTo(withoutHistograms(SAMPLES.resolve(name)));
    }
    assertSameTally(directory.read().progress().total());
  }

  /** A histogram is compressed, so its bytes may differ with the JDK's zlib. */
  private static String withoutHistograms(Path file) throws IOException {
    return Files.readString(file).replaceAll("\"HISTF[^\"]*\"", "histogram");
  }

  @Test
  void readsTheSampleFiles() {
    RunDirectory directory = new RunDirectory(SAMPLES);
    StoredRun run = directory.read();

    assertThat(run.header()).isEqualTo(HEADER);
    assertThat(run.topicIds()).isEqualTo(Map.of("topic", "id"));
    assertThat(run.location()).isEqualTo(new RunLocation("/srv/drills/run", "1"));
    assertThat(run.rowsBefore()).isEqualTo(Map.of("app", 1L));
    assertThat(run.environment()).isEqualTo(ENVIRONMENT);
    assertThat(run.events()).containsExactly(EVENT);
    assertThat(run.transitions()).containsExactly(state(1), state(2));
    assertThat(run.faults()).containsExactly(FAULT);
    assertThat(run.pausedGroups()).containsExactly("app");
    assertThat(run.beganCold(1)).isTrue();
    assertThat(run.lockWaits()).isEqualTo(LOCKS);
    assertThat(run.audit()).isEqualTo(AUDIT);
    assertThat(run.cleaned()).isTrue();
    assertThat(run.progress().state()).isEqualTo(state(2));
    assertThat(run.progress().rebalances()).isEqualTo(Map.of("g", 1));
    assertSameTally(run.progress().tallies().get("run"));
    assertThat(directory.readLedger()).usingRecursiveComparison().isEqualTo(ledger());
  }

  private static void assertSameTally(Tally tally) {
    assertThat(tally)
        .usingRecursiveComparison()
        .withEqualsForType(
            (one, other) -> one.percentile(50).equals(other.percentile(50)), LatencyHistogram.class)
        .isEqualTo(tally());
  }

  @Test
  void passesOverTheRampsThatEarlyBuildsStored() throws IOException {
    Files.writeString(
        dir.resolve("progress.json"),
        Files.readString(SAMPLES.resolve("progress.json"))
            .replace(
                "\"guard_count\":1",
                "\"guards\":[{\"firing\":true,\"ramp\":{\"ceiling\":1.0}}],\"ramped\":[\"g\"],\"disk_blind_since\":1.0"));

    assertThat(new RunDirectory(dir).readProgress().orElseThrow().state()).isEqualTo(state(2));
  }

  @Test
  void readsEveryStoredWord() throws IOException {
    assertReadsWords("\"type\":\"note\"", "phase step guard breaker rebalance fault note");
    assertReadsWords("\"outcome\":\"DONE\"", "RUNNING DONE TIMED_OUT SKIPPED DEGRADED");
    assertReadsWords("\"kind\":\"ABORTED\"", "FINISHED TIMED_OUT ABORTED INTERRUPTED BROKEN");
    assertReadsWords("\"activity\":\"PAUSED\"", "RUNNING PAUSED STOPPED");
    assertReadsWords("\"mode\":\"SQL\"", "ROW BATCH COPY SQL NONE");
    assertReadsWords("\"payload\":\"DIGEST\"", "FULL DIGEST");
  }

  private void assertReadsWords(String field, String words) throws IOException {
    String sample = Files.readString(SAMPLES.resolve("journal.jsonl"));
    assertThat(sample).contains(field);
    Set<List<?>> meanings = new HashSet<>();
    for (String word : List.of(words.split(" "))) {
      Files.writeString(
          dir.resolve("journal.jsonl"),
          sample.replace(field, field.replaceFirst(":.*", ":\"" + word + '"')));
      StoredRun run = new RunDirectory(dir).read();
      assertThat(meanings.add(List.of(run.events(), run.transitions()))).as(word).isTrue();
    }
  }

  /** The names of signals and gauges come from enum constants. New columns may be added. */
  @Test
  void theSeriesKeepsItsColumns() throws IOException {
    RunDirectory directory = new RunDirectory(new SimulatedRun().write(dir));
    assertThat(CsvFile.readHeading(directory.series()))
        .startsWith("elapsed", "time", "phase")
        .containsAll(CsvFile.readHeading(SAMPLES.resolve("series.csv")));
  }

  /** Returns a state with one or two phases, and with nothing in it that is not stored. */
  private static EngineState state(int phases) {
    GroupRecovery group =
        new GroupRecovery(
            20L,
            21,
            true,
            22,
            23,
            24,
            new ThroughputWindow(25, 26),
            new PeakRateEstimate(27.0, new ThroughputWindow(28, 29), false, 30.0),
            List.of(new GroupRecovery.TakenStep(31, 32, 33, 34)),
            new LowLagHistory(35.0, List.of(36L)),
            37.0);
    RecoveryState recovery =
        new RecoveryState(Map.of("g", group), new ThroughputWindow(38, 39), true, "resume", 40);
    List<PhaseState> both =
        List.of(
            new PhaseState(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, PhaseState.Outcome.DONE, null),
            new PhaseState(
                1, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, PhaseState.Outcome.RUNNING, recovery));
    return new EngineState(
        phases,
        both.subList(0, phases),
        List.of(new GuardState(null, null, false, null, null)),
        new OperatorOverrides(
            44.0,
            Map.of("g", new GroupSettings(45, 46, SINK)),
            List.of(new OperatorOverrides.Change(47, "g", "text"))),
        new Order(
            new LoadOrder(Double.POSITIVE_INFINITY, 0, Map.of("t", 1.0), 48.0),
            Map.of(
                "g",
                new GroupOrder(
                    ConsumerActivity.PAUSED, 49, 45, SINK, GroupOrder.ConsumerFaults.NONE))),
        List.of(),
        null,
        50,
        SearchState.resting(
            List.of(
                new SearchStep(
                    SearchStep.Kind.RAISE,
                    51,
                    52,
                    53,
                    Map.of("g", 54.0),
                    Map.of("g", 55.0),
                    "c",
                    true,
                    Map.of("c", 0.5),
                    new SearchStep.Ceiling(56, "guard"),
                    true)),
            phases),
        new DrillEnding(DrillEnding.Kind.ABORTED, "reason"));
  }

  private static Tally tally() {
    List<GroupTally.Counter> counters =
        List.of(
            GroupTally.Counter.DRAINED,
            GroupTally.Counter.BYTES,
            GroupTally.Counter.STATEMENTS,
            GroupTally.Counter.REDELIVERED,
            GroupTally.Counter.CORRUPT,
            GroupTally.Counter.REJECTED,
            GroupTally.Counter.FOREIGN,
            GroupTally.Counter.VANISHED,
            GroupTally.Counter.FAILED_WRITES,
            GroupTally.Counter.BREAKER_OPENS,
            GroupTally.Counter.ASSIGNMENTS,
            GroupTally.Counter.POLLS,
            GroupTally.Counter.WORK_NANOS,
            GroupTally.Counter.WRITE_NANOS,
            GroupTally.Counter.PACED_NANOS,
            GroupTally.Counter.DEADLOCKS,
            GroupTally.Counter.BACKOFF_NANOS,
            GroupTally.Counter.THROTTLED_NANOS);
    Map<GroupTally.Counter, Long> counts = new EnumMap<>(GroupTally.Counter.class);
    counters.forEach(counter -> counts.put(counter, 10L + counts.size()));
    return new Tally(
        new LoadTally(
            1, 1, Map.of("t", new LoadTally.Volume(2, 3)), 4, histogram(1), 0, 0, "error"),
        Map.of(
            "g",
            new GroupTally(
                counts, histogram(2), histogram(3), histogram(4), Tally.NONE.group("g").gauges())),
        0,
        0,
        5,
        null);
  }

  private static LatencyHistogram histogram(long millis) {
    LatencyHistogram.Meter meter = new LatencyHistogram.Meter();
    meter.record(millis * 1_000_000, 1);
    return meter.total();
  }

  private static Ledger ledger() {
    return new Ledger(
        List.of(
            new Ledger.Entry(
                new StreamId(1, 2, 3), 1L << 41, SequenceRanges.of(0, 4, 5, 1L << 40), 6)),
        Set.of(7));
  }
}

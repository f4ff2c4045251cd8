package io.lagdrill.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOrigin;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kill or a full disk may end a file at any byte. */
class CutOffTest {
  private static final String DRILL =
      """
      name: cut
      workload: {rate: 1k/s, topics: {orders: {partitions: 1}}}
      groups: {stores: {}}
      phases: [steady: {for: 1s}]
      """;

  @TempDir Path dir;
  private RunDirectory directory;
  private Drill drill;
  private JournalWriter journal;

  @BeforeEach
  void begin() throws IOException {
    directory = new RunDirectory(dir);
    drill = DrillLoader.recorded(Files.writeString(directory.drill(), DRILL));
    journal = new JournalWriter(directory, text -> text.replace("hunter2", "(secret)"));
    DrillOrigin origin = new DrillOrigin("cut.yaml", false, List.of(), 1, false);
    journal.add(new RunHeader(RunHeader.FORMAT, "test", 0, RunNames.of(drill, "a", "a"), origin));
  }

  @Test
  void theJournalKeepsEveryWholeLineAndTakesMore() throws IOException {
    Random random = new Random(1);
    long header = Files.size(directory.journal());
    NavigableMap<Long, List<TimelineEvent>> whole = new TreeMap<>(Map.of(header, List.of()));
    List<TimelineEvent> events = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      StringBuilder text = new StringBuilder();
      int[] letters = "a\n\r\"é\u2028注😀".codePoints().toArray();
      random.ints(6, 0, letters.length).forEach(pick -> text.appendCodePoint(letters[pick]));
      events.add(new TimelineEvent(i, TimelineEvent.Type.NOTE, text.toString()));
      journal.add(events.get(i));
      whole.put(Files.size(directory.journal()), List.copyOf(events));
    }
    byte[] bytes = Files.readAllBytes(directory.journal());
    TimelineEvent later = new TimelineEvent(9, TimelineEvent.Type.NOTE, "resumed");

    for (int size = 0; size <= bytes.length; size++) {
      Files.write(directory.journal(), Arrays.copyOf(bytes, size));
      if (size < header) {
        assertThatThrownBy(directory::read).isInstanceOf(UsageException.class);
        continue;
      }
      List<TimelineEvent> kept = new ArrayList<>(whole.floorEntry((long) size).getValue());
      assertThat(directory.read().events()).as("cut at %d", size).isEqualTo(kept);
      journal.add(later);
      kept.add(later);
      assertThat(directory.read().events()).as("added to at %d", size).isEqualTo(kept);
    }
  }

  @Test
  void theSeriesKeepsEveryWholeRowAndTakesMore() throws IOException {
    TimeSeries.Appender first = new TimeSeries.Appender(directory, drill);
    first.add(1, Instant.EPOCH, "=größe, \"1\"", Map.of("lag", 1234.0));
    byte[] bytes = Files.readAllBytes(directory.series());

    for (int size = 0; size <= bytes.length; size++) {
      Files.write(directory.series(), Arrays.copyOf(bytes, size));
      int rows = size == bytes.length ? 1 : 0;
      assertThat(TimeSeries.read(directory.series()).size()).as("cut at %d", size).isEqualTo(rows);
      new TimeSeries.Appender(directory, drill).add(2, Instant.EPOCH, "next", Map.of("lag", 5.0));
      assertThat(TimeSeries.read(directory.series()).value("lag", rows)).isEqualTo(5);
    }
    assertThat(TimeSeries.read(directory.series()).phase(0)).isEqualTo("=größe, \"1\"");
  }

  @Test
  void appendingToTheSeriesReadsOnlyItsHeading() throws IOException {
    String earlier = "elapsed,time,phase,\"a\n\"\"b\",lag\nnot a row\n";
    Files.writeString(directory.series(), earlier);

    new TimeSeries.Appender(directory, drill)
        .add(2, Instant.EPOCH, "next", Map.of("a\n\"b", 4.0, "lag", 5.0));

    assertThat(Files.readString(directory.series()))
        .isEqualTo(earlier + "2,1970-01-01T00:00:00Z,next,4,5\n");
  }

  @Test
  void aFaultMustBeUndoneUntilItsLastLineIsWhole() throws IOException {
    FaultRecord fault = new FaultRecord(1, 0, null, 3, null).failed("password hunter2 refused");
    journal.add(fault);
    journal.add(fault.undoneAt(4));
    assertThat(directory.read().faultsToUndo()).isEmpty();

    byte[] bytes = Files.readAllBytes(directory.journal());
    Files.write(directory.journal(), Arrays.copyOf(bytes, bytes.length - 1));
    assertThat(directory.read().faultsToUndo())
        .containsExactly(fault.failed("password (secret) refused"));
  }
}

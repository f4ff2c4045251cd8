package io.lagdrill.infra.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SinkColumnTest {
  @Test
  void theTableScriptCreatesTheDeclaredColumnsInOrder() throws IOException {
    assertThat(
            matches("table.sql", "(?m)^ +(\\w+) +(\\w+)")
                .map(column -> column.group(1) + " " + column.group(2)))
        .containsExactlyElementsOf(
            SinkColumn.ALL.stream()
                .map(column ->
                    column.sqlName() + " " + column.type().name().toLowerCase(Locale.ROOT))
                .toList());
  }

  @Test
  void thePrefillScriptFillsEveryColumnButTheValue() throws IOException {
    assertThat(
            matches("prefill.sql", "INTO :table \\((.*)\\)").map(list -> list.group(1) + ", value"))
        .containsExactly(SinkColumn.names());
  }

  /** Runs of the released version are resumed and audited from tables with this layout. */
  @Test
  void theLayoutIsThatOfTheReleasedVersion() {
    assertThat(SinkColumn.names())
        .isEqualTo("sequence, kafka_offset, ordinal, producer, checksum, topic, partition, value");
    assertThat(SinkColumn.fixedBytes()).isEqualTo(36);
  }

  @Test
  void aBinaryRowHasACountAndThenALengthBeforeEachField() {
    CopyFormat format =
        new CopyFormat(
            List.of(SinkColumn.Type.INTEGER, SinkColumn.Type.SMALLINT, SinkColumn.Type.BYTEA));
    assertThat(IntStream.of(1, 2, 3).map(format::offsetOf)).containsExactly(6, 14, 20);
    assertThat(format.newRowPrefix())
        .asHexString()
        .isEqualTo("0003" + "00000004" + "00000000" + "00000002" + "0000" + "00000000");
  }

  private static Stream<MatchResult> matches(String script, String regex) throws IOException {
    return Pattern.compile(regex).matcher(Files.readString(Path.of("sql", script))).results();
  }
}

package io.lagdrill.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run directory of the first release opens whole. Its files are never to be written anew. */
class ReleasedFormatTest {
  private static final Path RELEASED = Path.of("reports/example");

  @Test
  void itsReportComesOutAsItDidThen(@TempDir Path dir) throws IOException {
    try (Stream<Path> files = Files.list(RELEASED)) {
      for (Path file : files.filter(one -> !one.toString().contains("report.")).toList()) {
        Files.copy(file, dir.resolve(file.getFileName()));
      }
    }
    Lagdrill.run("report", dir).exits(0);
    JsonNode then = Lagdrill.report(RELEASED);
    JsonNode now = Lagdrill.report(dir);
    for (String key : List.of("run", "verdict", "phases", "topics", "groups", "events")) {
      assertKeeps(key, then.required(key), now.required(key));
    }
    assertThat(new RunDirectory(dir).readLedger()).isNotEqualTo(Ledger.EMPTY);
    Lagdrill.run("forecast", dir, "--backlog", "1M").exits(0);
    assertThat(Lagdrill.run("compare", dir, new SimulatedRun().write(dir)).exits(4).out())
        .contains("billing: recovery time");
  }

  /** A later report may have more fields, and must have each of the earlier ones with its value. */
  private static void assertKeeps(String path, JsonNode then, JsonNode now) {
    if (then.isObject()) {
      then.forEachEntry((key, value) -> assertKeeps(path + "." + key, value, now.path(key)));
    } else if (then.isArray()) {
      assertThat(now.size()).as(path).isEqualTo(then.size());
      for (int i = 0; i < then.size(); i++) {
        assertKeeps(path + "." + i, then.get(i), now.get(i));
      }
    } else {
      assertThat(now).as(path).isEqualTo(then);
    }
  }
}

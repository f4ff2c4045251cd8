package io.lagdrill.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DamagedFilesTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({
    "series.csv, 7, ',0,', ',oops,'",
    "partitions.csv, 3, ',t,.*', ''",
    "journal.jsonl, 2, ':', ';'",
    "journal.jsonl, 3, DONE, OVER",
    "journal.jsonl, 3, throttled, unknown",
    "progress.json, 1, ':', ';'",
    "progress.json, 1, DRAINED, UNKNOWN",
    "progress.json, 1, HISTF, AAAAA",
    "progress.json, 1, ',\"changes\":..', ''"
  })
  void aDamagedFileIsNamedWithItsLine(String name, int line, String good, String bad)
      throws IOException {
    Path file = new SimulatedRun().write(dir).resolve(name);
    List<String> lines = new ArrayList<>(Files.readAllLines(file));
    lines.set(line - 1, lines.get(line - 1).replaceFirst(good, bad));
    Files.write(file, lines);
    assertThat(Lagdrill.run("report", file.getParent()).exits(2).err())
        .startsWith(file + " is damaged at line " + line + ": ");
    if (!name.equals("journal.jsonl")) {
      Lagdrill.run("clean", file.getParent(), "--set", "metrics=").exits(0);
    }
  }
}

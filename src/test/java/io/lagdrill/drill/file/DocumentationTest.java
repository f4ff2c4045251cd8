package io.lagdrill.drill.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocumentationTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```ya?ml\\n(.*?)^```");

  @Test
  void theReferenceHasEverySettingAndSignal() throws IOException {
    Path page = Path.of("docs/drill-file.md");
    String text = Files.readString(page);
    int tables = text.indexOf(ReferenceTables.HEADING);
    if (Boolean.getBoolean("reference.write")) {
      Files.writeString(page, text.substring(0, tables) + ReferenceTables.tables());
    }
    assertThat(Files.readString(page).substring(tables).lines())
        .as("to renew the tables: mvn test -Dtest=DocumentationTest -Dreference.write")
        .containsExactlyElementsOf(ReferenceTables.tables().lines().toList());
  }

  static Stream<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(Stream.of(Path.of("README.md")), docs)
          .filter(page -> page.toString().endsWith(".md") && Files.exists(page))
          .toList()
          .stream();
    }
  }

  /** A smoke run reads and checks all of a drill, but needs no servers' variables. */
  @ParameterizedTest
  @MethodSource("pages")
  void everyWholeDrillOnAPageIsValid(Path page, @TempDir Path dir) throws IOException {
    for (Matcher block = BLOCK.matcher(Files.readString(page)); block.find(); ) {
      String yaml = block.group(1);
      if (yaml.lines().filter(line -> line.matches("(workload|groups|phases):.*")).count() == 3) {
        Path file = TestDrills.write(dir.resolve("shown.yaml"), yaml);
        assertThatCode(
                () -> DrillLoader.load(file, new DrillOverrides(List.of(), 1, true), Map.of()))
            .as(yaml)
            .doesNotThrowAnyException();
      }
    }
  }

  static List<String> bundled() {
    return BundledDrills.names();
  }

  @ParameterizedTest
  @MethodSource("bundled")
  void everyBundledDrillIsValidAndSoIsItsSmokeRun(String name) {
    LoadedDrill smoke = DrillLoader.bundled(name, new DrillOverrides(List.of(), 1, true), Map.of());

    assertThat(DrillLoader.parse(smoke.recorded())).isEqualTo(smoke.drill());
    assertThat(BundledDrills.text(name)).as("`init --list` shows the first line").startsWith("# ");
  }
}

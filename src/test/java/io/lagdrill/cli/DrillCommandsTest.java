package io.lagdrill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DrillCommandsTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @TempDir Path dir;

  private int run(String... args) {
    return Main.run(
        new Terminal(
            new PrintWriter(out),
            new PrintWriter(err),
            new BufferedReader(Reader.nullReader()),
            Map.of(),
            false),
        args);
  }

  @Test
  void initWritesADrillAndNeverOverwrites() throws IOException {
    Path file = dir.resolve("mine.yaml");

    assertThat(run("init", "quarterly", "--out", file.toString())).isZero();
    assertThat(file).hasSameTextualContentAs(Path.of("drills/quarterly.yaml"));
    Files.writeString(file, "edited");
    assertThat(run("init", "quarterly", "--out", file.toString())).isEqualTo(2);
    assertThat(file).hasContent("edited");
    assertThat(run("init", "quartely")).isEqualTo(2);
    assertThat(err.toString()).contains("did you mean \"quarterly\"?");
  }

  @Test
  void validateExitsWith2AndNamesThePlace() {
    assertThat(run("validate", "drills/quarterly.yaml")).isEqualTo(2);
    assertThat(err.toString()).startsWith("drills/quarterly.yaml:8:14: ");
    assertThat(run("validate", "drills/quarterly.yaml", "--smoke")).isZero();
    assertThat(out.toString()).startsWith("quarterly is valid: 5 topics");
  }

  /** Loading them would take longer than the check itself. */
  @Test
  void validateLoadsNoClientLibrary() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    List<String> loaded = new CopyOnWriteArrayList<>();
    try (URLClassLoader fresh =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            loaded.add(name);
            return super.findClass(name);
          }
        }) {
      var validation = fresh.loadClass(Validation.class.getName()).getDeclaredConstructor();
      validation.setAccessible(true);
      assertThat(((Callable<?>) validation.newInstance()).call()).isEqualTo(0);
    }
    assertThat(loaded)
        .contains(ValidateCommand.class.getName())
        .filteredOn(name -> !name.endsWith("Exception"))
        .noneMatch(
            name -> name.matches("(org.apache.kafka|com.fasterxml|org.postgresql|com.zaxxer).*"));
  }

  static final class Validation implements Callable<Integer> {
    @Override
    public Integer call() {
      return new DrillCommandsTest().run("validate", "drills/quarterly.yaml", "--smoke");
    }
  }

  @Test
  void theSchemaFollowsTheDeclarations() throws IOException {
    assertThat(run("schema")).isZero();

    JsonNode schema = new ObjectMapper().readTree(out.toString());
    JsonNode sink = schema.at("/properties/groups/additionalProperties/properties/sink");
    assertThat(sink.at("/properties/mode/anyOf/0/enum").toString()).contains("\"copy\"");
    assertThat(sink.at("/properties/batch/default").asText()).isEqualTo("200");
    assertThat(schema.at("/properties/phases/items/properties/recovery/required").toString())
        .isEqualTo("[\"budget\"]");
  }

  @Test
  void completionKnowsEveryCommandAndOption() {
    assertThat(run("completion")).isZero();
    assertThat(out.toString())
        .contains("_picocli_lagdrill_validate", "--smoke", "_picocli_lagdrill_sandbox");
  }
}

package io.lagdrill.drill.file;

import static io.lagdrill.drill.file.TestDrills.SMALLEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  private static final String SECRET = "hunter2";
  private static final Map<String, String> ENVIRONMENT =
      Map.of("VALUE", SECRET, "MY_TOKEN", SECRET);

  @TempDir Path dir;

  static Stream<String> waysToGiveOne() {
    return """
    postgres: {url: 'postgresql://u:hunter2@db/app'}
    postgres: {url: 'postgresql://u:${VALUE}@db/app?sslmode=require'}
    postgres: {url: 'postgresql://u:1/a@b?hunter2#@db/app'}
    postgres: {url: 'jdbc:postgresql://db/app?user=u&password=hunter2'}
    postgres: {url: 'jdbc:postgresql://db/app?password=a@hunter2'}
    postgres: {url: 'postgresql://db/app', password: hunter2}
    kafka: {bootstrap: 'k:1', properties: {ssl.key.password: ${VALUE}}}
    kafka: {bootstrap: 'k:1', properties: {sasl.jaas.config: 'M required password="hunter2";'}}
    kafka: {bootstrap: 'k:1', properties: {ssl.keystore.key: hunter2}}
    kafka: {bootstrap: 'k:1', properties: {vendor.thing: ${MY_TOKEN}}}
    notify: https://hooks.example/services/hunter2
    metrics: {prometheus: {url: 'https://u:hunter2@prom/'}}
    metrics: {prometheus: {url: 'https://prom/', bearer: hunter2}}
    metrics: {node_exporters: ['a:1', 'https://u:hunter2@b:9100/metrics']}
    metrics: {signals: {page: {http: 'https://shop/?k=hunter2'}}}
    faults: [{during: recovery, do: command, command: [curl, -H, 'X: ${VALUE}'], undo: [a, --password, hunter2]}]
    faults: [{during: recovery, do: command, command: [mysql, -phunter2], undo: [a, '--token=hunter2']}]
    """
        .lines();
  }

  @ParameterizedTest
  @MethodSource("waysToGiveOne")
  void aSecretIsNotRecordedAndIsReadAgain(String section) {
    LoadedDrill loaded = TestDrills.load(dir, SMALLEST + section, ENVIRONMENT);

    assertThat(loaded.recorded() + loaded + loaded.origin()).doesNotContain(SECRET);
    assertThat(DrillLoader.flat(DrillLoader.recorded(record(loaded))).toString())
        .doesNotContain(SECRET);
    assertThat(loaded.secrets()).anyMatch(secret -> secret.contains(SECRET));
    assertThat(reopen(loaded, ENVIRONMENT).drill()).isEqualTo(loaded.drill());
    assertThat(reopen(loaded, ENVIRONMENT).recorded()).isEqualTo(loaded.recorded());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres: {url: 'db:hunter2'}",
        "postgres: {url: sandbox, password: a,hunter2}",
        "postgres: {url: sandbox, password:hunter2}",
        "postgres: {url: sandbox, pasword: hunter2}",
        "postgres: {url: sandbox, password: *hunter2}",
        "postgres: {url: sandbox, password: !hunter2 }",
        "postgres: {url: sandbox, password: &hunter2 }",
        "postgres: {url: sandbox, password: {hunter2}}",
        "postgres: {url: sandbox, password: \"hunter2}",
        "postgres: {url: sandbox, password: 'a${hunter2'}",
        "postgres: postgresql://u:hunter2@db/app",
        "kafka: {bootstrap: 'u:hunter2@k:1'}",
        "kafka: {bootstrap: 'k:1', properties: {ssl.key.password=hunter2}}",
        "workers: ${VALUE}",
        "guards: [{when: 'lag > ${VALUE}', then: ${VALUE}}]"
      })
  void noErrorRepeatsOne(String section) {
    assertThatThrownBy(() -> TestDrills.load(dir, SMALLEST + section, ENVIRONMENT))
        .isInstanceOf(UsageException.class)
        .hasMessageNotContaining(SECRET)
        .hasNoCause();
  }

  @Test
  void thePartsThatALibraryMightPrintAreKnownToo() throws IOException {
    Files.writeString(
        dir.resolve("c.properties"),
        "sasl.jaas.config=M required username=\"u\" password=\"from file\";");

    LoadedDrill loaded =
        TestDrills.load(
            dir,
            SMALLEST + "kafka: {bootstrap: 'k:1', properties_file: c.properties}",
            Map.of(),
            "postgres.url=postgresql://u:a%40b@db/app");

    assertThat(loaded.secrets()).contains("from file", "a%40b", "a@b").doesNotContain("u");
  }

  @Test
  void oneGivenBySetIsAskedForAgain() {
    LoadedDrill loaded =
        TestDrills.load(
            dir,
            SMALLEST + "postgres: {url: 'postgresql://db/app', password: old}",
            Map.of(),
            "postgres.password=" + SECRET);

    assertThat(loaded.recorded() + loaded.origin()).doesNotContain(SECRET);
    assertThatThrownBy(() -> reopen(loaded, Map.of()))
        .hasMessageContaining("give it with --set postgres.password=VALUE");
    assertThat(reopen(loaded, Map.of(), "postgres.password=" + SECRET).drill())
        .isEqualTo(loaded.drill());
  }

  @Test
  void reopeningSaysWhyASecretCannotBeHad() throws IOException {
    LoadedDrill loaded =
        TestDrills.load(dir, SMALLEST + "postgres: {url: ${POSTGRES_URL}}", TestDrills.SERVERS);

    assertThatThrownBy(() -> reopen(loaded, Map.of()))
        .hasMessageContaining("POSTGRES_URL is not set");
    assertThatThrownBy(() ->
            reopen(loaded, Map.of("POSTGRES_URL", "postgresql://drill:hunter2@production/app")))
        .hasMessageContaining("another address")
        .hasMessageNotContaining(SECRET);
    Files.delete(dir.resolve("given.yaml"));
    assertThatThrownBy(() -> reopen(loaded, TestDrills.SERVERS))
        .hasMessageContaining("can no longer be read");
  }

  @Test
  void aDrillWithoutSecretsReopensFromItsRecordAlone() throws IOException {
    LoadedDrill loaded =
        TestDrills.load(
            dir, SMALLEST + "kafka: {bootstrap: ${KAFKA_BOOTSTRAP}}", TestDrills.SERVERS);
    Files.delete(dir.resolve("given.yaml"));

    assertThat(reopen(loaded, Map.of()).drill()).isEqualTo(loaded.drill());
  }

  private Path record(LoadedDrill loaded) {
    return TestDrills.write(dir.resolve("drill.yaml"), loaded.recorded());
  }

  private LoadedDrill reopen(LoadedDrill loaded, Map<String, String> environment, String... set) {
    return DrillLoader.reopen(record(loaded), loaded.origin(), List.of(set), environment);
  }

  @Test
  void aColdCommandsSecretIsHiddenAndReadAgainInADrainOfAKeptBacklogToo() {
    String drill = SMALLEST.replaceFirst("budget: \\w+", "$0, cold: [./drop.sh, '\\${MY_TOKEN}']");
    LoadedDrill whole = TestDrills.load(dir, drill, ENVIRONMENT);
    assertThat(whole.drill().toString()).contains(SECRET);
    for (LoadedDrill loaded : List.of(whole, BacklogDrainSplitter.drain(whole))) {
      assertThat(loaded.recorded()).contains("./drop.sh").doesNotContain(SECRET);
      assertThat(reopen(loaded, ENVIRONMENT).drill()).isEqualTo(loaded.drill());
    }
  }
}

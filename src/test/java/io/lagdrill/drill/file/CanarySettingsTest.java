package io.lagdrill.drill.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.infra.postgres.CanaryConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CanarySettingsTest {
  private static final String DRILL =
      """
      name: paper
      workload: {rate: 1k/s, topics: {t: {partitions: 6}}}
      groups: {billing: {}, search: {}}
      phases: [{backlog: {until: 1k}}, {recovery: {budget: 1m}}]
      """;

  @TempDir Path dir;

  private LoadedDrill load(String... sets) throws IOException {
    return DrillLoader.load(
        Files.writeString(dir.resolve("drill.yaml"), DRILL),
        new DrillOverrides(List.of(sets), 1, false),
        Map.of());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          canaries.c={rate: 5/s}                             | exactly one of kafka, sql and http
          canaries.c={kafka: {}, sql: select 1}              | exactly one of kafka, sql and http
          canaries.c={kafka: {}, rate: 50%}                  | from 1/s to 1k/s
          canaries.c={kafka: {size: 500KB}, rate: 100/s}     | at most 5MB/s
          canaries.c={kafka: {}, setup: select 1}            | setup goes with sql
          canaries.c={http: 'http://a b/'}                   | not a valid URL
          canaries.c={sql: select 1, rate: 2k/s}             | from 1/s to 1k/s
          canaries.c={sql: 'select 1; commit'}               | takes one INSERT
          canaries.c={sql: 'select :key'}                    | no message to take :key from
          canaries.c={sql: 'select {{padding}}'}             | unknown field
          guards=[{when: canary.c > 5ms, then: warn}]        | unknown signal
          metrics.signals.x={sql: select 1, unit: parsecs}   | is not a unit
          metrics.signals.x={http: 'http://a/', unit: ms}    | takes no unit
          phases.backlog.consumers={biling: paused}          | did you mean "billing"
          phases.backlog.consumers={billing: {rate: 1k/s}}   | a group takes paused
          phases.1={search: {name: s, rate: 0, timeout: 1m, budget: 1m, cold: no}} | a drill file has no search
          """)
  void aMistakeIsNamed(String set, String message) {
    assertThatThrownBy(() -> load(set))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "ms, 50ms, 50",
    "s, 50ms, 0.05",
    "us, 1ms, 1000",
    "minutes, 90s, 1.5",
    "percent, 250%, 250",
    "ratio, 5%, 0.05",
    "KB, 1MB, 1024",
    "bytes, 1KB, 1024",
    "/min, 2/s, 120",
    "per second, 2k/s, 2000",
    "MB/s, 512KB/s, 0.5",
    "count, 5k, 5000"
  })
  void aThresholdIsComparedInTheUnitThatTheSignalDeclares(
      String unit, String threshold, double reading) throws IOException {
    Drill drill =
        load(
                "metrics.signals.x={sql: select 1, unit: %s}".formatted(unit),
                "guards=[{when: x > %s, then: abort}]".formatted(threshold))
            .drill();

    assertThat(reading * drill.metrics().signals().get("x").factor())
        .isCloseTo(drill.guards().get(0).when().threshold().limit(), withinPercentage(1e-6));
  }

  @Test
  void aThresholdWithAUnitNeedsASignalWithOneButARecordedDrillStillOpens() throws IOException {
    String yaml =
        DRILL
            + "metrics: {signals: {checkout_ms: {sql: select 3.08}}}\n"
            + "guards: [{when: checkout_ms > 50ms, then: abort}]";

    assertThatThrownBy(() -> DrillLoader.parse(yaml))
        .hasMessageContaining("metrics.signals.checkout_ms.unit: ms or s");
    assertThat(DrillLoader.recorded(Files.writeString(dir.resolve("recorded.yaml"), yaml)).guards())
        .hasSize(1);
    assertThatThrownBy(
            () -> load("metrics.signals.x={sql: select 1, unit: ms}", "expect=[max(x) < 50]"))
        .hasMessageContaining("needs a unit");
  }

  @Test
  void aGroupThatTheMapLeavesOutIsPaused() throws IOException {
    LoadedDrill loaded = load("phases.backlog.consumers.search=running");
    Phase.Backlog backlog = (Phase.Backlog) loaded.drill().phases().get(0);

    assertThat(List.of(backlog.consumers().of("billing"), backlog.consumers().of("search")))
        .containsExactly(Phase.Consumers.PAUSED, Phase.Consumers.UNLIMITED);
    assertThat(DrillLoader.parse(loaded.recorded())).isEqualTo(loaded.drill());
  }

  @Test
  void theFieldsOfAStatementStayLiterals() throws IOException {
    String sql =
        "SELECT 5-{{number -3..-3}}, {{choice O'Neil}}, 'it''s {{choice a'; --}}', {{text 0}} --"
            + " isn't\n"
            + ", {{choice 7}}";

    assertThat(CanaryConnection.statements(load().drill(), sql).get())
        .isEqualTo("SELECT 5- -3,  'O''Neil', 'it''s a''; --', '' -- isn't\n,  7");
  }

  @Test
  void anHttpCanarysAddressIsNotRecorded() throws IOException {
    LoadedDrill loaded =
        load("canaries.c={http: 'https://shop.invalid/health/s3cret-token', limit: 1s}");

    assertThat(loaded.recorded() + SearchDrills.of(loaded).recorded()).doesNotContain("s3cret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name=bare",
        "canaries.c={kafka: {}}",
        "guards=[{when: lag.growth > 0, then: abort}]",
        "guards=[{when: db.qps > 5k, during: backlog, then: abort}]"
      })
  void aSearchWithoutALimitIsRefusedWithWhatToAdd(String set) throws IOException {
    load();

    assertThat(
            Lagdrill.run(
                    "safe-rate",
                    dir.resolve("drill.yaml"),
                    "--set",
                    set,
                    "--out",
                    dir.resolve("run"))
                .exits(2)
                .err())
        .contains("needs a limit", "canaries:", "guards:");
    assertThat(dir.resolve("run")).doesNotExist();
  }

  @Test
  void aSearchIsRecordedAsItRunsAndLeavesAnExternalGroupAlone() throws IOException {
    String canary = "canaries.c={kafka: {}, limit: 1s}";
    String external = "groups.search={external: {id: app, pause: [a], resume: [b]}}";
    LoadedDrill search =
        SearchDrills.of(load(canary, external, "phases.backlog.consumers={search: running}"));

    assertThat(
            DrillLoader.recorded(
                Files.writeString(dir.resolve("recorded.yaml"), search.recorded())))
        .isEqualTo(search.drill());
    assertThatThrownBy(() -> SearchDrills.of(load(canary, external)))
        .hasMessageContaining("cannot set the rate of the external group search");
  }
}

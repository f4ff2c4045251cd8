package io.lagdrill.engine;

import static io.lagdrill.engine.TestModels.draining;
import static io.lagdrill.engine.TestModels.drill;
import static io.lagdrill.engine.TestModels.ticks;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiskProtectionTest {
  private static final String REAL_SERVERS =
      """
      kafka: {bootstrap: 'kafka:9092'}
      postgres: {url: 'postgresql://db/app'}
      """;
  private static final String STEADY = "phases: [{steady: {for: 1h}}]\n";

  /** Creates a simulation whose reading is {@code healthy} for ten seconds, and then changes. */
  private static Simulation on(Drill drill, String key, double healthy, double then) {
    return new Simulation(
        new Engine(drill, DiskProtection.of(drill, true)),
        draining(5000, flow -> Map.of(key, flow.elapsed() < 10 ? healthy : then)),
        Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "true, broker.disk_used, 0.89, 0.9, a broker's disk is 90% full",
    "false, gauge.sandbox_free, 2.2e9, 2.1e9, is free under the sandbox",
    "true, gauge.postgres_written, 5.2e9, 5.3e9, postgres.disk_budget is 5GB"
  })
  void aLimitAbortsWithNoGuardDeclared(
      boolean real, String key, double healthy, double then, String why) {
    EngineState end = on(drill((real ? REAL_SERVERS : "") + STEADY), key, healthy, then).finish();
    assertThat(end.elapsed()).isEqualTo(10);
    assertThat(end.ending().kind()).isEqualTo(DrillEnding.Kind.ABORTED);
    assertThat(end.ending().reason()).contains(why);
  }

  @Test
  void brokersWhoseFreeSpaceCannotBeReadGetABudget() {
    assertThat(
            DiskProtection.of(drill(REAL_SERVERS + STEADY), Set.of("broker.disk_used"))
                .kafkaBudget())
        .isEqualTo(5.0 * Bytes.GB);
  }

  @ParameterizedTest
  @CsvSource({"true, broker.disk_used, 0.1", "false, gauge.sandbox_free, 1e12"})
  void aDiskThatCannotBeReadStopsTheLoadAndAfterAMinuteTheDrill(
      boolean real, String key, double healthy) {
    EngineState end =
        on(drill((real ? REAL_SERVERS : "") + STEADY), key, healthy, Double.NaN).finish();
    assertThat(end.current().produced()).isEqualTo(10_000);
    assertThat(end.elapsed()).isEqualTo(70);
    assertThat(end.ending().reason()).contains("could not read", "free space");
  }

  @Test
  void onlyUserSqlWaitsForTheSizeOfTheTables() {
    Drill drill =
        DrillLoader.parse(
            REAL_SERVERS
                + STEADY
                + """
                name: paper
                workload: {rate: 1k/s, topics: {t: {}}}
                groups: {g: {}, own: {sink: {mode: sql, statement: 'insert into t values (1)'}}}
                """);
    SimulatedCluster.Consumers consumers = SimulatedCluster.Consumers.draining(5000);
    Simulation simulation =
        new Simulation(
            new Engine(drill, DiskProtection.of(drill, true)),
            new SimulatedCluster(
                1e6,
                1e6,
                1e6,
                Map.of("g", consumers, "own", consumers),
                flow -> Map.of("gauge.postgres_written", Double.NaN)),
            Map.of());
    ticks(simulation, 5);
    assertThat(simulation.sample().group("own").lag()).isEqualTo(5000);
    assertThat(simulation.sample().group("g").lag()).isZero();
  }
}

package io.lagdrill.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.core.Json;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import io.lagdrill.infra.postgres.PostgresLimits;
import io.lagdrill.report.text.PlanTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {
  private static final Instant NOW = Instant.parse("2027-03-06T22:00:00Z");
  private static final double TB = 1024.0 * Bytes.GB;
  private static final KafkaLimits ROOMY = new KafkaLimits(3, OptionalDouble.of(20 * TB), Map.of());
  private static final PostgresLimits SOUND = new PostgresLimits(100, false, true, false, true);

  private static Drill reference(double scale, String... set) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "postgres.disk_budget=20TB",
                "workload.producers=1",
                "workload.producer.buffer.memory="));
    all.addAll(List.of(set));
    return DrillLoader.bundled(
            "quarterly",
            new DrillOverrides(all, scale, false),
            Map.of("KAFKA_BOOTSTRAP", "k:1", "POSTGRES_URL", "postgresql://db/app"))
        .drill();
  }

  private static Plan plan(String... set) {
    return Planner.plan(reference(1, set), ROOMY, SOUND, NOW);
  }

  @Test
  void estimatesTheReferenceDrill() {
    Plan plan = plan();

    assertThat(plan.refusals()).isEmpty();
    assertThat(plan.warnings()).isEmpty();
    // 9k/s for 10m; 120M; half of 30k/s for 2m.
    assertThat(plan.phases())
        .extracting(Plan.PlannedPhase::messages)
        .containsExactly(5_400_000L, 120_000_000L, 1_800_000L);
    // The ramp from 9k/s to 30k/s in 5m costs 105 s.
    assertThat(plan.phases().get(1).seconds()).isCloseTo(4105, within(0.01));
    assertThat(plan.expectedDuration().toSeconds())
        .isBetween(600 + 4105 + 7200L, 600 + 4106 + 7200L);
    assertThat(plan.kafka().logicalBytes() / TB).isCloseTo(3.21, within(0.01));
    assertThat(plan.postgres().rows()).isEqualTo(Math.round(127.2e6 * 1.8));
    assertThat(PlanTable.of(plan)).contains("3.21TB", "Gbit/s", "42 connections of 100 free");
    assertThat(Json.write(plan)).contains("\"logical_bytes\":", "\"refusals\":[]");
  }

  @Test
  void theEstimateMatchesATickByTickSimulation() {
    Drill drill =
        reference(
            0.1,
            "guards=",
            "groups.*.max_rate=40k/s",
            "phases.recovery.steps=",
            "phases.recovery.rate=50%",
            "phases.backlog.consumers=5k/s",
            "phases.backlog.group=realtime");
    Map<String, SimulatedCluster.Consumers> groups = new HashMap<>();
    drill
        .groups()
        .keySet()
        .forEach(name -> groups.put(name, SimulatedCluster.Consumers.draining(1e6)));
    Simulation simulation =
        new Simulation(
            drill, new SimulatedCluster(1e9, 1e9, 1e9, groups, SimulatedCluster.Signals.NONE));
    double seconds = simulation.finish().elapsed();

    Plan plan = Planner.plan(drill, ROOMY, SOUND, NOW);

    assertThat(plan.likelySeconds()).isCloseTo(seconds, withinPercentage(2));
    assertThat(plan.kafka().messages())
        .isCloseTo(simulation.sample().load().settledBeforeLag(), withinPercentage(2));
  }

  @Test
  void abortedTransactionsAddToTheLag() {
    Drill drill = reference(1, "workload.transactions={size: 100, abort: 25%}");

    Plan.PlannedPhase backlog = Planner.plan(drill, ROOMY, SOUND, NOW).phases().get(1);

    assertThat(backlog.peakLag()).isEqualTo(120_000_000L);
    assertThat(backlog.messages() * drill.workload().writtenPerCommitted())
        .isCloseTo(120e6, within(2.0));
    assertThat(backlog.messages()).isLessThan(100_000_000L);
  }

  @Test
  void theAdvisedScaleFits() {
    KafkaLimits small = new KafkaLimits(3, OptionalDouble.of(50.0 * Bytes.GB), Map.of());

    List<String> refusals = Planner.plan(reference(1), small, SOUND, NOW).refusals();

    assertThat(refusals.get(0))
        .contains("127M messages x 27.1KB = 3.21TB", "can take 50GB before its disk is 90% full");
    double scale = Double.parseDouble(refusals.get(1).replace("it would fit with --scale ", ""));
    assertThat(Planner.plan(reference(scale), small, SOUND, NOW).refusals()).isEmpty();
    assertThat(Planner.plan(reference(scale * 1.4), small, SOUND, NOW).refusals()).isNotEmpty();
  }

  @Test
  void whereFreeSpaceIsUnknownTheBudgetIs5GB() {
    KafkaLimits managed = new KafkaLimits(3, OptionalDouble.empty(), Map.of());

    assertThat(Planner.plan(reference(1, "postgres.disk_budget="), managed, SOUND, NOW).refusals())
        .anyMatch(line -> line.contains("kafka.disk_budget is 5GB until you set it"))
        .anyMatch(line -> line.contains("postgres.disk_budget is 5GB until you set it"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          window={from: 2027-03-07T00:00Z, to: 2027-03-08T00:00Z} | the window opens at 2027-03-07T00:00:00Z, in 2h
          window={from: 2027-03-05T00:00Z, to: 2027-03-06T00:00Z} | the window closed
          window={from: 2027-03-06T00:00Z, to: 2027-03-07T00:00Z} | takes up to 3h18m within its budgets
          workload.topics.notices.sizes=2MB                       | max.message.bytes to 2097280
          kafka.replication=5                                     | the cluster has 3
          kafka.disk_budget=1TB                                   | kafka.disk_budget is 1TB
          groups.warehouse.sink.pool=80                           | needs 114 connections
          workload.producer.linger.msec=5                         | did you mean "linger.ms"
          workload.producer.compression.type=lz5                  | compression.type
          workload.producer.buffer.memory=900000000000            | the heap is
          """)
  void refuses(String assignment, String cause) {
    assertThat(plan(assignment).refusals()).first().asString().contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          groups.realtime.consumers=50                            | 10 will be idle
          kafka.replication=1                                     | topics with one replica
          groups.analytics.max_rate=10k/s                         | analytics cannot meet the budget of 2h
          phases.backlog.timeout=10m                              | before its lag can reach 120M
          phases.warmup.rate=max                                  | its size is a guess
          workload.topics.orders.config.retention.ms=60000        | keeps messages for 1m
          workload.topics.orders.config.retention.bytes=1000000   | deleted unread
          guards.0={when: lag > 100M, then: abort}                | must fire: in backlog
          guards.0={when: lag.growth > 0, then: warn}             | must fire: in backlog
          guards.0={when: db.rows > 10k, then: throttle_drain}    | must fire: in warmup
          guards.0={when: lag > 1G, then: abort}                  | the whole drill has 127M messages
          guards.0={when: client.gc > 5%, for: 1h, during: warmup, then: warn} | its phases last 10m
          guards.0={when: db.qps > 90%, during: backlog, then: throttle_drain} | no consumer runs
          groups.analytics.external={id: app}                     | steps and throttle_drain cannot slow it
          """)
  void warns(String assignment, String cause) {
    Plan plan = plan(assignment);

    assertThat(plan.refusals()).isEmpty();
    assertThat(plan.warnings()).singleElement().asString().contains(cause);
  }

  @Test
  void aDatabaseThatCannotTakeTheSchemaIsRefused() {
    assertThat(
            Planner.plan(
                reference(1), ROOMY, new PostgresLimits(100, false, false, false, false), NOW))
        .matches(plan -> plan.refusals().get(0).contains("CREATE on the database"))
        .matches(plan -> plan.warnings().get(0).contains("durability off"));
  }
}

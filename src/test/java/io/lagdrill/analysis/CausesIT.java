package io.lagdrill.analysis;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.benchmark.PlantedCause;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestPrograms;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.logging.LogManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Plants a cause on real servers, and reads what the report names. The servers are its own, because
 * it sets quotas and freezes the broker.
 */
class CausesIT {
  @TempDir static Path home;
  private static Sandbox sandbox;
  private static ProcessHandle broker;

  @TempDir Path dir;

  @BeforeAll
  static void start() {
    LogManager.getLogManager().reset();
    Set<ProcessHandle> earlier = ProcessHandle.current().descendants().collect(toSet());
    sandbox =
        Sandbox.start(
            home.resolve("servers"), new SandboxSpec(1, SandboxSpec.Programs.AUTO), true, true);
    broker =
        ProcessHandle.current()
            .descendants()
            .filter(process ->
                !earlier.contains(process) && process.info().command().orElse("").endsWith("java"))
            .findFirst()
            .orElseThrow();
  }

  @AfterAll
  static void stop() {
    sandbox.close();
    Sandbox.delete(home.resolve("servers"));
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource(
      names = {"PARTITIONS", "HOT_PARTITION"},
      mode = EnumSource.Mode.EXCLUDE)
  void soItDoesForTheCausesThatTakeLongerToPlant(PlantedCause planted) throws Exception {
    theReportNamesTheCauseAndAsksForNoOtherResource(planted);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARTITIONS", "HOT_PARTITION"})
  void theReportNamesTheCauseAndAsksForNoOtherResource(PlantedCause planted) throws Exception {
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    JsonNode report = planted.run(sandbox.bootstrap(), sandbox.postgresUrl(), run.path(), false);
    assertThat(report.at("/capacity/overall/cause").asText()).matches(planted.cause);
    assertThat(report.at("/capacity/overall/advice").asText()).contains(planted.advice);
    assertThat(report.at("/capacity/needs"))
        .filteredOn(need -> need.get("what").asText().equals("brokers"))
        .singleElement()
        .matches(need -> need.at("/needed/value").asInt() == 1);

    List<String> risks = report.get("risks").findValuesAsText("id");
    assertThat(risks).doesNotContain("unexplained_stall", "database_bound");
    switch (planted) {
      case DEADLOCKS -> assertShown(run, risks, "lock_contention", "db.deadlocks");
      case ROW_LOCK -> assertShown(run, risks, "lock_contention", "db.lock_waits");
      case QUOTA -> assertShown(run, risks, "broker_quota", "client.throttled");
      case GROWING_TABLE -> assertShown(run, risks, "slows_with_size", "gauge.sessions.cpu.g");
      case HOT_PARTITION ->
          assertThat(report.at("/groups/g/time/idle").asDouble()).isGreaterThan(0.4);
      case WORK, PARTITIONS, GUARD ->
          assertThat(risks).doesNotContain("lock_contention", "broker_quota", "slows_with_size");
    }
  }

  private static void assertShown(ObservedRun run, List<String> risks, String risk, String signal) {
    assertThat(risks).first().isEqualTo(risk);
    assertThat(run.values("recovery", signal)).anyMatch(value -> value > 0.3);
  }

  @Test
  void aFrozenBrokerIsAnUnexplainedStallThatStaysOutOfTheRate() throws Exception {
    PlantedCause.setQuota(sandbox.bootstrap(), null);
    Path drill =
        Lagdrill.drill(
            dir,
            sandbox.bootstrap(),
            sandbox.postgresUrl(),
            """
            workload: {rate: 100/s, sizes: 500B, compressibility: 1, topics: {t: {partitions: 1}}}
            groups: {g: {consumers: 1, work: 200us, sink: {mode: none}}}
            phases:
              - backlog: {rate: 40k/s, until: 40k}
              - recovery: {budget: 2m}
            """);
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.awaitMore("g", GroupTally.Counter.DRAINED, 5000);
      TestPrograms.run(List.of("sh", "-c", "kill -STOP $0; sleep 7; kill -CONT $0"), broker.pid());
      running.ends(0);
      JsonNode report = Lagdrill.report(running.run.path());
      assertThat(report.at("/risks/0/id").asText()).isEqualTo("unexplained_stall");
      assertThat(report.at("/capacity/overall/bound_by").asText())
          .startsWith("the consumers' work");
      JsonNode group = report.at("/groups/g");
      assertThat(group.get("recovery_rate").asDouble())
          .isGreaterThan(1.2 * 40_000 / group.get("recovery_seconds").asDouble());
    }
  }
}

package io.lagdrill.workflow.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole drills on real servers. Those that hold a rate to a tolerance want a quiet machine. */
class DrillIT {
  private static final String ONE_TOPIC =
      "workload: {rate: 2k/s, sizes: 100B, topics: {t: {partitions: 4}}}\n";

  @TempDir Path dir;

  private Path out() {
    return dir.resolve("run");
  }

  private Lagdrill.Running start(String yaml) throws IOException {
    return Lagdrill.start("run", Lagdrill.drill(dir, yaml), "--yes", "--keep", "--out", out());
  }

  private StoredRun record() {
    return new RunDirectory(out()).read();
  }

  /** A signal's values in the rows after one time, up to another. */
  private DoubleStream between(String signal, double from, double to) {
    TimeSeries series = record().series();
    return IntStream.range(0, series.size())
        .filter(row -> series.elapsed(row) > from + 0.01 && series.elapsed(row) <= to + 0.01)
        .mapToDouble(row -> series.value(signal, row))
        .filter(Double::isFinite);
  }

  @AfterEach
  void clean() {
    if (Files.exists(out())) {
      Lagdrill.run("clean", out()).exits(0);
    }
  }

  @Test
  void theBacklogHasItsSharesSizesAndNumberAndKafkasOwnToolSeesTheSameLag() throws Exception {
    start(
            """
            workload:
              rate: 10k/s
              sizes: {100B: 70%, 1KB: 25%, 10KB: 5%}
              producers: 3
              topics: {a: {share: 60%, partitions: 4}, b: {share: 30%, partitions: 3}, c: {share: 10%, partitions: 1}}
            groups:
              g: {consumers: 2, consumer: {group.protocol: consumer}, sink: {mode: copy}}
            phases:
              - backlog: {until: 20k, timeout: 2m}
              - recovery: {budget: 2m}
              - backlog: {name: left, until: 10k, timeout: 2m}
            """)
        .finish()
        .exits(0);

    JsonNode report = Lagdrill.report(out());
    assertThat(report.at("/phases/0/peak_lag").asLong()).isCloseTo(20_000, withinPercentage(1));
    assertThat(report.at("/topics/a/messages").asDouble() / 30_000).isCloseTo(0.6, within(0.01));
    assertThat(report.at("/topics/c/messages").asDouble() / 30_000).isCloseTo(0.1, within(0.01));
    String share =
        "SELECT count(*) FROM " + report.at("/groups/g/table").asText() + " WHERE length(value) = ";
    assertThat(TestSql.number(share + 1024) / 20_000.0).isCloseTo(0.25, within(0.01));
    assertThat(TestSql.number(share + 10_240) / 20_000.0).isCloseTo(0.05, within(0.01));
    assertThat(lagByKafkasTool(report.at("/groups/g/id").asText()))
        .isEqualTo(report.at("/phases/2/peak_lag").asLong())
        .isEqualTo(report.at("/groups/g/audit/pending").asLong());
  }

  private static long lagByKafkasTool(String group) throws IOException {
    Process tool =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand",
                "--bootstrap-server=" + TestServers.shared().bootstrap(),
                "--describe",
                "--group=" + group)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    return tool.inputReader(UTF_8)
        .lines()
        .filter(line -> line.startsWith(group))
        .mapToLong(line -> Long.parseLong(line.split(" +", -1)[5]))
        .sum();
  }

  @Test
  void aDrainThatCannotCatchUpFailsAtItsTimeout() throws Exception {
    start(
            ONE_TOPIC
                + "groups: {g: {max_rate: 500/s}}\n"
                + "phases: [{backlog: {until: 4k}}, {recovery: {rate: 100%, budget: 2s, timeout:"
                + " 3s}}]")
        .finish()
        .exits(1);

    assertThat(Lagdrill.report(out()).path("reason").asText()).contains("still behind");
    assertThat(Lagdrill.report(out()).at("/groups/g/audit/pending").asLong()).isPositive();
  }

  @Test
  void aGuardsAbortStopsTheLoad() throws Exception {
    start(
            ONE_TOPIC
                + "groups: {g: {}}\n"
                + "phases: [{backlog: {until: 1M}}]\n"
                + "guards: [{when: lag.growth > 100/s, for: 1s, then: abort}]")
        .finish()
        .exits(3);

    JsonNode report = Lagdrill.report(out());
    assertThat(report.path("verdict").asText()).isEqualTo("aborted");
    // What was sent after the tick that aborted is less than two seconds of the load.
    long afterwards =
        report.at("/topics/t/messages").asLong() - report.at("/phases/0/produced").asLong();
    assertThat(afterwards).isLessThan(2 * 4000);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2000})
  @Tag("slow")
  void ratesAndStepsAreHeld(int live) throws Exception {
    start(
            ONE_TOPIC
                + """
                groups: {g: {consumers: 2, max_rate: 4k/s}}
                phases:
                  - warmup: {for: 3s}
                  - steady: {rate: 3k/s, for: 8s}
                  - backlog: {rate: 20k/s, until: %d}
                  - recovery: {rate: %d/s, budget: 2m, steps: [{below: 65%%, speed: 70%%}, {below: 30%%, speed: 40%%}]}
                """
                    .formatted(live == 0 ? 60_000 : 40_000, live))
        .finish()
        .exits(0);

    EngineState end = record().progress().state();
    PhaseState steady = end.phases().get(1);
    assertThat(steady.produced() / steady.clock()).isCloseTo(3000, withinPercentage(3));
    GroupRecovery groupRecovery = end.current().recovery().group("g");
    GroupRecovery.TakenStep first = groupRecovery.steps().get(0);
    GroupRecovery.TakenStep second = groupRecovery.steps().get(1);
    assertThat(between("drain.rate", first.elapsed(), second.elapsed()).average().orElseThrow())
        .isCloseTo(live + 0.7 * (4000 - live), withinPercentage(10));
    assertThat(
            between("drain.rate", second.elapsed(), second.elapsed() + 6).average().orElseThrow())
        .isCloseTo(live + 0.4 * (4000 - live), withinPercentage(10));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1300})
  @Tag("slow")
  void aGuardHoldsTheDatabaseJustInsideItsLineWhoeverElseUsesIt(int others) throws Exception {
    ScheduledExecutorService neighbour = Executors.newSingleThreadScheduledExecutor();
    try (Connection connection = TestServers.shared().servers().postgres().connect();
        Statement statement = connection.createStatement()) {
      ScheduledFuture<?> busy =
          neighbour.scheduleAtFixedRate(
              () -> select(statement, others / 20), 0, 50, TimeUnit.MILLISECONDS);
      Path drill =
          Lagdrill.drill(
              dir,
              ONE_TOPIC
                  + """
                  groups: {g: {consumers: 2}}
                  phases: [{backlog: {rate: 50k/s, until: 200k}}, {recovery: {budget: 12s}}]
                  guards: [{when: db.qps > 80%, then: throttle_drain}]
                  """);
      Lagdrill.run("run", drill, "--yes", "--out", out(), "--set", "postgres.capacity.qps=5k")
          .exits(1);
      assertThat(busy.isDone()).isFalse();
    } finally {
      neighbour.shutdownNow();
    }

    PhaseState recovery = record().progress().state().current();
    assertThat(between("db.qps", recovery.start() + 12, recovery.end()).boxed().toList())
        .hasSizeGreaterThan(8)
        .allSatisfy(qps -> assertThat(qps / 5000).isBetween(0.70, 0.82));
  }

  private static void select(Statement statement, int times) {
    try {
      statement.execute("SELECT 1;".repeat(times));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  @Tag("slow")
  void theDemoShowsBothStepsAndAGuard() throws Exception {
    Lagdrill.Result demo = Lagdrill.run("demo", "--out", out()).exits(0);

    assertThat(demo.err()).contains("70% of its", "40% of its", "drain capped at");
    assertThat(Lagdrill.report(out()).path("groups")).hasSize(3);
  }
}

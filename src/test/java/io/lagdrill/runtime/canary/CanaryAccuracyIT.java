package io.lagdrill.runtime.canary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.signal.LatencyCounts;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestPrograms;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the SQL canary against pgbench, and against a pause of lagdrill itself. */
@Tag("slow")
class CanaryAccuracyIT {
  private static final String SETUP =
      "CREATE TABLE carts AS SELECT generate_series(1, 10000) AS id, 0 AS n; CREATE INDEX ON carts"
          + " (id)";

  @TempDir Path dir;

  private Path drill(String statement, int seconds) throws IOException {
    return Lagdrill.drill(
        dir,
        """
        workload: {rate: 10/s, topics: {orders: {partitions: 1}}}
        groups: {billing: {}}
        canaries:
          c:
            setup: %s
            sql: %s
            rate: 50/s
        phases: [{steady: {for: %ds}}]
        """
            .formatted(SETUP, statement, seconds));
  }

  private static LatencyCounts latencies(ObservedRun run, double from, double to) {
    LatencyCounts all = new LatencyCounts();
    run.record().canaries().stream()
        .filter(row -> row.elapsed() > from && row.elapsed() <= to)
        .forEach(row -> all.addAll(row.latencies()));
    return all;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE carts SET n = n + 1 WHERE id = %s",
        "SELECT pg_sleep(0.01), n FROM carts WHERE id = %s"
      })
  void itsLatencyAgreesWithPgbenchsOverTheSameSeconds(String statement) throws Exception {
    Path script =
        Files.writeString(
            dir.resolve("script.sql"),
            "\\set id random(1, 10000)\n" + statement.formatted(":id") + ";\n");
    try (RunningDrill drill =
        RunningDrill.start(drill(statement.formatted("{{number 1..10000}}"), 50))) {
      drill.await("the drill", () -> drill.run.into("steady", 5));
      double from = drill.run.record().elapsed();
      TestPrograms.run(
          List.of(
              "env",
              "PGOPTIONS=-c search_path=" + drill.run.names().schema(),
              Daemon.program("pgbench")),
          "--no-vacuum",
          "--rate=50",
          "--client=4",
          "--time=40",
          "--file=" + script,
          "--log",
          "--log-prefix=" + dir.resolve("pgbench"),
          TestServers.shared().postgresUrl());
      drill.ends(0);

      LatencyCounts theirs = new LatencyCounts();
      try (Stream<Path> files = Files.list(dir)) {
        Files.readAllLines(
                files
                    .filter(file -> file.getFileName().toString().startsWith("pgbench"))
                    .findFirst()
                    .orElseThrow())
            .forEach(line -> theirs.add(Long.parseLong(line.split(" ", -1)[2]) / 1e6));
      }
      LatencyCounts ours = latencies(drill.run, from, from + 40);
      System.out.printf(
          "%s: median %s against %s, p99 %s against %s%n",
          statement, ours.median(), theirs.median(), ours.p99(), theirs.p99());
      assertAgree(ours.median(), theirs.median());
      assertAgree(ours.p99(), theirs.p99());
    }
  }

  private static void assertAgree(OptionalDouble ours, OptionalDouble theirs) {
    assertThat(ours.orElseThrow())
        .isCloseTo(theirs.orElseThrow(), within(Math.max(0.001, 0.2 * theirs.orElseThrow())));
  }

  @Test
  void aFrozenProcessDoesNotMakeItSlow() throws Exception {
    try (RunningDrill drill = RunningDrill.spawn(drill("SELECT pg_sleep(0.03)", 18), "512m")) {
      drill.await("the drill", () -> drill.run.into("steady", 3));
      for (long millis : new long[] {500, 6000}) {
        drill.command().signal("STOP");
        Thread.sleep(millis);
        drill.command().signal("CONT");
        Thread.sleep(1000);
      }
      assertThat(drill.command().finish().out()).contains("stood still");

      assertThat(drill.run.values("steady", "canary.c"))
          .isNotEmpty()
          .allMatch(latency -> latency < 0.3);
      assertThat(drill.run.record().canaries()).allMatch(row -> row.errors() == 0);
    }
  }
}

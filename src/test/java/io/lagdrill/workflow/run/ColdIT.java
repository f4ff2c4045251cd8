package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestPrograms;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ColdIT {
  private static final String DRILL =
      """
      workload: {rate: 100/s, sizes: 4KB, compressibility: 1, topics: {a: {share: 50%%, partitions: 2}, b: {share: 50%%, partitions: 1}}}
      groups: {g: {max_rate: 2k/s, sink: {mode: none}}}
      phases:
        - backlog: {rate: 10k/s, until: %s}
        - recovery: {budget: 1m, cold: %s}
      """;

  @TempDir Path dir;

  /** The run directory is under target, because the temporary directory may be in memory. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void theSandboxsBacklogLeavesThePageCacheBeforeItsRecovery() throws Exception {
    ObservedRun run = new ObservedRun(Path.of("target", "cold-" + UUID.randomUUID()));
    Path drill =
        Files.writeString(
            dir.resolve("cold.yaml"), "name: cold\n" + DRILL.formatted("10k", "true"));
    try (Lagdrill.Running running = Lagdrill.start("run", drill, "--out", run.path())) {
      running.awaitOutput("recovery begins");
      // fincore prints the cached bytes and the size of each segment. Most are still unread.
      String sizes =
          TestPrograms.run(
              List.of(
                  "sh",
                  "-c",
                  Daemon.program("fincore")
                      + " -bnr -o RES,SIZE \"$0\"/sandbox/servers/broker-1/data/lagdrill-*/*.log"),
              run.path());
      ToLongFunction<Integer> total =
          column ->
              sizes.lines().mapToLong(line -> Long.parseLong(line.split(" ", -1)[column])).sum();
      assertThat(total.applyAsLong(0)).isLessThan(total.applyAsLong(1) * 9 / 10);
      running.finish().exits(0);
    }
    assertThat(Lagdrill.report(run.path()).get("caveats").toString()).doesNotContain("warm_cache");
  }

  @Test
  void aCommandGetsTheTopicsAndEndsBeforeTheRecoveryBegins() throws Exception {
    Path topics = dir.resolve("topics");
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Path drill =
        Lagdrill.drill(
            dir,
            DRILL.formatted(
                "1k", "[sh, -c, 'sleep 3; printenv LAGDRILL_TOPICS > " + topics + "']"));
    Lagdrill.run("run", drill, "--yes", "--out", run.path()).exits(0);
    assertThat(topics).content().isEqualTo(String.join(",", run.names().topics().values()) + "\n");
    assertThat(String.join("\n", run.timeline()))
        .containsSubsequence("the cold command of recovery has run", "recovery begins");
    JsonNode recovery = Lagdrill.report(run.path()).at("/groups/g/recoveries/0");
    assertThat(recovery.get("start_lag").asLong()).isEqualTo(1000);
    assertThat(run.values("", "load.rate"))
        .as("the seconds of the wait")
        .hasSizeGreaterThan(2)
        .containsOnly(0.0);
    assertThat(Lagdrill.report(run.path()).at("/phases/1/start").asDouble())
        .isGreaterThan(run.record().progress().state().phases().get(0).end() + 3);
  }

  @Test
  void aCommandThatFailsStopsTheDrillWithItsBacklogKeptForAResume() throws Exception {
    Path needed = dir.resolve("needed");
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Path drill = Lagdrill.drill(dir, DRILL.formatted("1k", "[rm, '" + needed + "']"));
    assertThat(
            Lagdrill.run("run", drill, "--yes", "--out", run.path())
                .exits(3)
                .out()
                .replaceAll("\\s+", " "))
        .contains("cannot drop the brokers' cache for recovery: `rm` exited with 1");
    assertThat(run.told("recovery begins")).isFalse();
    Files.createFile(needed);
    Lagdrill.run("resume", run.path()).exits(0);
    assertThat(needed).doesNotExist();
  }

  @Test
  void onOtherServersTrueIsRefusedAndAutoDoesNothing() throws Exception {
    assertThat(
            Lagdrill.run("validate", Lagdrill.drill(dir, DRILL.formatted("1k", "true")))
                .exits(2)
                .err())
        .contains("give cold a command");
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Lagdrill.run(
            "run", Lagdrill.drill(dir, DRILL.formatted("1k", "auto")), "--yes", "--out", run.path())
        .exits(0);
    assertThat(run.record().beganCold(1)).isFalse();
  }
}

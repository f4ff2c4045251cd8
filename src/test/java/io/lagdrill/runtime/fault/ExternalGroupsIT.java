package io.lagdrill.runtime.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The application is Kafka's console consumer, which the commands stop and continue. */
class ExternalGroupsIT {
  private final String id = "app-" + UUID.randomUUID().toString().substring(0, 8);

  @TempDir Path dir;
  private Process application;

  @BeforeEach
  void startTheApplication() throws IOException {
    application =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "org.apache.kafka.tools.consumer.ConsoleConsumer",
                "--bootstrap-server",
                TestServers.shared().bootstrap(),
                "--topic",
                id + "-orders",
                "--group",
                id,
                "--from-beginning",
                "--command-property",
                "auto.commit.interval.ms=200",
                "--command-property",
                "metadata.max.age.ms=500")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
  }

  @AfterEach
  void stopIt() {
    application.destroyForcibly();
  }

  private Path drill(String pause, String backlog) throws IOException {
    return Lagdrill.drill(
        dir,
        """
        topic_prefix: %1$s-
        workload: {rate: 2k/s, sizes: 200B, topics: {orders: {partitions: 3}}}
        groups:
          app:
            external:
              id: %1$s
              pause: %3$s
              resume: [kill, -CONT, '%2$d']
              commit_interval: 200ms
        phases:
          - backlog: {%4$s}
          - recovery: {budget: 2m}
        """
            .formatted(id, application.pid(), pause, backlog));
  }

  private String stop() {
    return "[kill, -STOP, '" + application.pid() + "']";
  }

  private boolean stopped() {
    try {
      Process ps = new ProcessBuilder("ps", "-o", "stat=", "-p", "" + application.pid()).start();
      return ps.inputReader(UTF_8).readLine().strip().startsWith("T");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void isResumedAfterCtrlCAndThenMeasured() throws Exception {
    Path run = dir.resolve("run");
    try (Lagdrill.Running first =
        Lagdrill.spawn("run", drill(stop(), "for: 1h, rate: 500/s"), "--yes", "--out", run)) {
      first.await("the pause", this::stopped).signal("INT").finish().exits(130);
    }
    assertThat(stopped()).isFalse();
    Lagdrill.run("clean", run).exits(0);

    Path second = dir.resolve("second");
    Lagdrill.run("run", drill(stop(), "until: 10k, timeout: 2m"), "--yes", "--out", second)
        .exits(0);

    JsonNode group = Lagdrill.report(second).at("/groups/app");
    assertThat(group.path("id").asText()).isEqualTo(id);
    assertThat(group.path("peak_lag").asLong()).isGreaterThanOrEqualTo(10_000);
    assertThat(group.path("recovery_seconds").asDouble()).isPositive();
    assertThat(group.at("/audit/pending").asLong()).isZero();
    assertThat(group.at("/audit/lost").isNull()).isTrue();
  }

  @Test
  @Tag("slow")
  void isResumedByCleanAfterAKill() throws Exception {
    Path run = dir.resolve("run");
    try (Lagdrill.Running first =
        Lagdrill.spawn("run", drill(stop(), "for: 1h, rate: 500/s"), "--yes", "--out", run)) {
      first.await("the pause", this::stopped).signal("KILL").finish();
    }
    assertThat(stopped()).isTrue();

    Lagdrill.run("clean", run).exits(0);

    assertThat(stopped()).isFalse();
  }

  @Test
  void aPauseThatFailsAbortsTheDrillAndIsStillUndone() throws Exception {
    Path run = dir.resolve("run");
    String pause = "[sh, -c, 'kill -STOP " + application.pid() + "; exit 7']";

    Lagdrill.Result result =
        Lagdrill.run("run", drill(pause, "for: 1h, rate: 500/s"), "--yes", "--out", run).exits(3);

    assertThat(result.out()).contains("cannot pause app", "exited with 7");
    assertThat(stopped()).isFalse();
    Lagdrill.run("clean", run).exits(0);
  }
}

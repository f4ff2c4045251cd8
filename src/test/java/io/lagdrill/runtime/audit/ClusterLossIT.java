package io.lagdrill.runtime.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.IndependentAudit;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.logging.LogManager;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Makes the cluster lose messages, and checks the audit against the brokers' own logs. */
@Tag("slow")
class ClusterLossIT {
  @TempDir Path dir;

  @Test
  void retentionThatDeletesTheBacklog() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload:
              rate: 1k/s
              sizes: 1KB
              topics:
                orders: {partitions: 1, config: {segment.bytes: 1048576}}
            groups:
              stores: {}
            phases:
              - backlog: {for: 10m}
              - recovery: {budget: 2m}
            """);
    try (RunningDrill running = RunningDrill.start(drill);
        Admin admin = TestServers.shared().servers().kafka().admin()) {
      running.awaitAcknowledged(6000);
      pauseLoadAndAwaitAcks(running);
      String topic = running.run.names().topic("orders");
      String bootstrap = TestServers.shared().bootstrap();
      Set<IndependentAudit.Id> acknowledged = IndependentAudit.log(bootstrap, topic).keySet();

      AlterConfigOp shorten =
          new AlterConfigOp(
              new ConfigEntry("retention.bytes", "2000000"), AlterConfigOp.OpType.SET);
      admin
          .incrementalAlterConfigs(
              Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(shorten)))
          .all()
          .get();
      Eventually.holds(
          () -> assertThat(IndependentAudit.log(bootstrap, topic).size()).isLessThan(3100));

      assertLossIsCaught(running, acknowledged, TestServers.shared().postgresUrl());
    }
  }

  @Test
  void aLeaderThatDiesAheadOfItsFollowersUnderAcksOne() throws Exception {
    Path home = dir.resolve("servers");
    try (Sandbox servers = start(home, 3);
        Admin admin = Admin.create(Map.of("bootstrap.servers", servers.bootstrap()));
        RunningDrill running = RunningDrill.start(drill(servers, "{acks: 1}"))) {
      running.awaitAcknowledged(500);
      String topic = running.run.names().topic("orders");
      int leader = leader(admin, topic);
      List<Integer> followers = Stream.of(1, 2, 3).filter(id -> id != leader).toList();

      signal("STOP", home, followers);
      try {
        running.awaitAcknowledged(2000);
        pauseLoadAndAwaitAcks(running);
        servers.killBroker(leader);
      } finally {
        signal("CONT", home, followers);
      }
      // With every send settled and none in doubt, the leader's log is what it acknowledged.
      Set<IndependentAudit.Id> acknowledged =
          segment(home.resolve("servers/broker-" + leader), topic);
      Eventually.holds(() -> assertThat(leader(admin, topic)).isIn(followers));
      servers.startBroker(leader);

      assertLossIsCaught(running, acknowledged, servers.postgresUrl());
    }
  }

  @Test
  void aSendThatTimedOutAndLandedIsUnconfirmedAndLagIsUnknownMeanwhile() throws Exception {
    Path home = dir.resolve("servers");
    try (Sandbox servers = start(home, 1);
        RunningDrill running =
            RunningDrill.start(
                drill(servers, "{request.timeout.ms: 1000, delivery.timeout.ms: 1100}"))) {
      ObservedRun run = running.run;
      running.awaitAcknowledged(500);
      signal("STOP", home, List.of(1));
      try {
        running.awaitEvent("count as unconfirmed");
        running.await(
            "an unknown lag",
            () -> {
              TimeSeries series = run.record().series();
              return Double.isNaN(series.value("lag", series.size() - 1));
            });
      } finally {
        signal("CONT", home, List.of(1));
      }
      running.awaitAcknowledged(2000);
      running.ctl("skip");
      running.ends(4);

      running.assertExactlyOnce("stores", servers.bootstrap(), servers.postgresUrl());
      GroupAudit audit = run.audit("stores");
      assertThat(audit.stored())
          .isGreaterThan(audit.acknowledged())
          .isLessThanOrEqualTo(audit.acknowledged() + audit.unconfirmed());
    }
  }

  private static Sandbox start(Path home, int brokers) {
    LogManager.getLogManager().reset();
    return Sandbox.start(home, new SandboxSpec(brokers, SandboxSpec.Programs.AUTO), true, true);
  }

  private Path drill(Sandbox servers, String producer) throws IOException {
    return Lagdrill.drill(
        dir,
        servers.bootstrap(),
        servers.postgresUrl(),
        """
        workload: {rate: 500/s, sizes: 100B, producer: %s, topics: {orders: {partitions: 1}}}
        groups:
          stores: {}
        phases:
          - backlog: {for: 10m}
          - recovery: {budget: 3m}
        """
            .formatted(producer));
  }

  private static void pauseLoadAndAwaitAcks(RunningDrill running) {
    running.ctl("pause");
    running.awaitEvent("paused by ctl");
    double paused = running.run.record().progress().state().elapsed();
    running.await(
        "every send acknowledged",
        () -> {
          RunProgress now = running.run.record().progress();
          LoadTally load = now.total().load();
          return now.state().elapsed() > paused && load.sent() == load.acknowledged().messages();
        });
  }

  private static void assertLossIsCaught(
      RunningDrill running, Set<IndependentAudit.Id> acknowledged, String postgresUrl)
      throws Exception {
    running.ctl("skip");
    running.ctl("continue");
    running.ends(1);
    ObservedRun run = running.run;
    try (Connection connection =
        PostgresAccess.of(TestServers.PLAIN_POSTGRES, postgresUrl).connect()) {
      long lost =
          IndependentAudit.of(connection, run.names().table("stores"), Map.of(), acknowledged)
              .lost();
      System.out.println(lost + " of " + acknowledged.size() + " lost; " + run.audit("stores"));
      assertThat(lost).isPositive().isEqualTo(run.audit("stores").lost());
    }
    assertThat(run.audit("stores").acknowledged()).isEqualTo(acknowledged.size());
    assertThat(Lagdrill.report(run.path()).get("verdict").asText()).isEqualTo("fail");
  }

  private static int leader(Admin admin, String topic) throws Exception {
    return admin
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .get(topic)
        .partitions()
        .get(0)
        .leader()
        .id();
  }

  /** Signals some brokers of a sandbox that this JVM started, known by their directories. */
  private static void signal(String name, Path home, List<Integer> brokers) throws Exception {
    for (int broker : brokers) {
      Path directory = home.resolve("servers/broker-" + broker).toRealPath();
      ProcessHandle process =
          ProcessHandle.current()
              .children()
              .filter(child -> runsIn(child, directory))
              .findFirst()
              .orElseThrow();
      assertThat(new ProcessBuilder("kill", "-" + name, "" + process.pid()).start().waitFor())
          .isZero();
    }
  }

  private static boolean runsIn(ProcessHandle process, Path directory) {
    try {
      return Path.of("/proc/" + process.pid() + "/cwd").toRealPath().equals(directory);
    } catch (IOException gone) {
      return false;
    }
  }

  /** Reads the stamps in a partition's first segment. Each follows its header's key and length. */
  private static Set<IndependentAudit.Id> segment(Path broker, String topic) throws IOException {
    byte[] log =
        Files.readAllBytes(broker.resolve("data/" + topic + "-0/" + "0".repeat(20) + ".log"));
    ByteBuffer bytes = ByteBuffer.wrap(log);
    return Pattern.compile("\\x02\\x04ld\\x30")
        .matcher(new String(log, ISO_8859_1))
        .results()
        .map(key ->
            new IndependentAudit.Id(0, bytes.getInt(key.end()), bytes.getLong(key.end() + 4)))
        .collect(Collectors.toSet());
  }
}

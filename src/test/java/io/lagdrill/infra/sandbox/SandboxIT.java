package io.lagdrill.infra.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.TestProbes;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxIT {
  private static final String TOPIC = "kept";

  @TempDir Path temp;

  private static KafkaAccess kafka(String bootstrap) {
    return KafkaAccess.of(TestServers.PLAIN_KAFKA, bootstrap);
  }

  private static void createTopic(String bootstrap, int replicas) {
    try (Admin admin = kafka(bootstrap).admin()) {
      NewTopic topic =
          new NewTopic(TOPIC, 3, (short) replicas)
              .configs(Map.of("min.insync.replicas", replicas > 1 ? "2" : "1"));
      KafkaAccess.await(admin.createTopics(List.of(topic)).all(), "create the topic");
    }
  }

  /** Sends one message to each partition, and gives the offsets that they got. */
  private static List<Long> produce(String bootstrap) throws Exception {
    List<Long> offsets = new ArrayList<>();
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(
            kafka(bootstrap).settings(), new ByteArraySerializer(), new ByteArraySerializer())) {
      for (int partition = 0; partition < 3; partition++) {
        offsets.add(
            producer
                .send(new ProducerRecord<>(TOPIC, partition, null, new byte[10]))
                .get()
                .offset());
      }
    }
    return offsets;
  }

  private static String query(String url, String sql) throws SQLException {
    try (Connection connection = PostgresAccess.of(TestServers.PLAIN_POSTGRES, url).connect();
        Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "";
      }
      statement.getResultSet().next();
      return statement.getResultSet().getString(1);
    }
  }

  @Test
  void aKilledLagdrillLeavesNothingRunningAndItsDataComesBack() throws Exception {
    Path dir = temp.resolve("it's a, sandbox");
    Process lagdrill =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "io.lagdrill.cli.Main",
                "sandbox",
                "--dir",
                dir.toString(),
                "--bundled-postgres")
            .redirectErrorStream(true)
            .redirectOutput(temp.resolve("output").toFile())
            .start();
    Properties env = new Properties();
    List<ProcessHandle> servers;
    try {
      Eventually.holds(() -> env.load(new StringReader(Files.readString(dir.resolve("env")))));
      createTopic(env.getProperty("KAFKA_BOOTSTRAP"), 1);
      produce(env.getProperty("KAFKA_BOOTSTRAP"));
      query(env.getProperty("POSTGRES_URL"), "create table kept as select 7 as n");
      assertThatThrownBy(() -> Sandbox.delete(dir)).hasMessageContaining("is already running");
      servers = lagdrill.descendants().toList();
    } finally {
      lagdrill.destroyForcibly().waitFor();
    }
    assertThat(servers).hasSizeGreaterThan(2);
    // A process that has ended has no command any more, even if nobody has reaped it yet.
    Eventually.holds(
        () -> assertThat(servers).allMatch(server -> server.info().command().isEmpty()));
    Eventually.holds(() -> assertThat(dir.resolve("env")).doesNotExist());

    try (Sandbox again =
        Sandbox.start(dir, new SandboxSpec(1, SandboxSpec.Programs.AUTO), true, true)) {
      assertThat(again.postgresUrl()).isEqualTo(env.getProperty("POSTGRES_URL"));
      assertThat(query(again.postgresUrl(), "select n from kept")).isEqualTo("7");
      assertThat(query(again.postgresUrl(), "show server_version")).startsWith("19.");
      assertThat(produce(again.bootstrap())).containsOnly(1L);
    }
    Sandbox.delete(dir);
    assertThat(dir).doesNotExist();
  }

  @Test
  @Tag("slow")
  void threeBrokersSurviveTheLossOfOne() throws Exception {
    SandboxSpec three = new SandboxSpec(3, SandboxSpec.Programs.AUTO);
    try (Sandbox sandbox = Sandbox.start(temp, three, true, false);
        TestProbes probes =
            new TestProbes(new Servers(kafka(sandbox.bootstrap()), null, temp), "")) {
      createTopic(sandbox.bootstrap(), 3);
      assertThat(produce(sandbox.bootstrap())).containsOnly(0L);
      sandbox.killBroker(1);
      assertThat(produce(sandbox.bootstrap())).containsOnly(1L);
      probes.awaitBetween("broker.under_replicated", 3, 3);
      sandbox.startBroker(1);
      probes.awaitBetween("broker.under_replicated", 0, 0);
      sandbox.stopBroker(2);
      assertThat(produce(sandbox.bootstrap())).containsOnly(2L);
      probes.awaitBetween("broker.offline", 0, 0);
    }
    assertThatThrownBy(
            () -> Sandbox.start(temp, new SandboxSpec(1, SandboxSpec.Programs.AUTO), true, false))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("made with 3 broker");
    try (Sandbox again = Sandbox.start(temp, three, true, false)) {
      assertThat(produce(again.bootstrap())).containsOnly(3L);
    }
  }

  @Test
  void postgresIsDurablePrivateAndComesBackFromAStopAndAKill() throws Exception {
    Path others = Files.writeString(temp.resolve("notes.txt"), "mine");
    try (Sandbox sandbox =
        Sandbox.start(temp, new SandboxSpec(1, SandboxSpec.Programs.AUTO), false, true)) {
      String url = sandbox.postgresUrl();
      assertThat(
              query(
                  url,
                  "select concat_ws(' ', current_setting('fsync'),"
                      + " current_setting('listen_addresses'))"))
          .isEqualTo("on 127.0.0.1");
      assertThatThrownBy(() -> query(url.replace("@", "x@"), "select 1"))
          .hasMessageContaining("password authentication failed");
      query(url, "create table kept as select 1 as n");
      for (Runnable fault : List.<Runnable>of(sandbox::stopPostgres, sandbox::killPostgres)) {
        query(url, "update kept set n = n + 1");
        fault.run();
        assertThatThrownBy(() -> query(url, "select 1")).isInstanceOf(SQLException.class);
        sandbox.startPostgres();
      }
      assertThat(query(url, "select n from kept")).isEqualTo("3");
    }
    Sandbox.delete(temp);
    assertThat(temp.toFile().listFiles()).containsExactly(others.toFile());
  }

  @Test
  void anotherProgramsFilesAreNeverTakenOver() throws IOException {
    Path theirs = Files.writeString(temp.resolve("env"), "mine");
    assertThatThrownBy(
            () -> Sandbox.start(temp, new SandboxSpec(1, SandboxSpec.Programs.AUTO), true, true))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("does not belong to a sandbox");
    Sandbox.delete(temp);
    assertThat(theirs).hasContent("mine");
  }
}

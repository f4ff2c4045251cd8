package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestServers;
import io.lagdrill.workflow.servers.RunResources;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.DoubleSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an SRE relies on when the cluster is other people's too. */
class SharedClusterIT {
  private static final Servers SERVERS = TestServers.shared().servers();
  private static final String SMALL =
      """
      workload: {rate: 500/s, sizes: 200B, topics: {orders: {partitions: 2}}}
      groups: {billing: {}}
      """;

  @TempDir Path dir;

  private static HttpServer webhook(List<String> posts, int status) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/hook-token-5150",
        exchange -> {
          posts.add(new ObjectMapper().readTree(exchange.getRequestBody()).get("text").asText());
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    server.start();
    return server;
  }

  @Test
  void aLiveRunIsSteeredGuardedFromOthersAndCleanedWithoutTouchingBystanders() throws Exception {
    List<String> posts = new CopyOnWriteArrayList<>();
    HttpServer webhook = webhook(posts, 500);
    Path drill =
        Lagdrill.drill(
            dir,
            SMALL
                + """
                notify: http://127.0.0.1:%d/hook-token-5150
                guards: [{when: load.rate > 1/s, then: warn}]
                phases: [{warmup: {for: 10m}}, {steady: {for: 10m}}]
                """
                    .formatted(webhook.getAddress().getPort()));
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    try (Bystanders bystanders = new Bystanders()) {
      Lagdrill.Running live = Lagdrill.start("run", drill, "--yes", "--out", run.path());
      try {
        live.await("load", () -> run.told("load.rate"));
        assertThat(Lagdrill.run("run", drill, "--yes", "--out", dir.resolve("2")).exits(2).err())
            .contains("another drill is live on this cluster: run " + run.record().header().run());
        assertThat(Lagdrill.run("clean", "--stale", "--yes", drill).exits(0).out())
            .doesNotContain(run.record().header().run());
        Lagdrill.run("clean", run.path()).exits(2);
        steer(live, run);
      } finally {
        Lagdrill.run("ctl", run.path(), "abort");
      }
      Lagdrill.Result aborted = live.finish().exits(3);
      bystanders.areUntouched();

      Lagdrill.run("ctl", run.path(), "note", "the pager went off", "--at", "1s").exits(0);
      Lagdrill.run("ctl", run.path(), "pause").exits(2);
      assertThat(Lagdrill.report(run.path()).get("events").findValuesAsText("text"))
          .containsSubsequence("the pager went off", "paused by ctl", "continued by ctl")
          .contains("warmup skipped by ctl", "ctl set groups.billing.consumers=2", "all is well");
      assertThat(posts)
          .anyMatch(post -> post.startsWith("test: steady begins"))
          .anyMatch(post -> post.contains("load.rate"))
          .last()
          .isEqualTo("test: aborted: aborted by ctl");
      run.holdsNoneOf(aborted, "hook-token-5150");

      String id = run.record().header().run();
      Lagdrill.Result unasked = Lagdrill.run("clean", "--stale", drill).exits(2);
      assertThat(unasked.out()).contains("lagdrill-" + id + "-orders", "lagdrill_" + id);
      assertThat(Lagdrill.run("clean", "--stale", "--yes", drill).exits(0).out())
          .contains("Removed run " + id);
      Eventually.holds(() -> assertThat(RunResources.stale(SERVERS)).isEmpty());
      Lagdrill.run("clean", run.path()).exits(0);
      bystanders.areUntouched();
    } finally {
      webhook.stop(0);
    }
  }

  private static void steer(Lagdrill.Running live, ObservedRun run) {
    DoubleSupplier load =
        () -> {
          List<Double> rates = run.values("warmup", "load.rate");
          return rates.getLast();
        };
    live.await("a row", () -> run.into("warmup", 1) && load.getAsDouble() > 0);
    Lagdrill.run("ctl", run.path(), "pause").exits(0);
    live.await("the pause", () -> run.told("paused by ctl") && load.getAsDouble() == 0);
    Lagdrill.run("ctl", run.path(), "continue").exits(0);
    live.await("load again", () -> load.getAsDouble() > 0);
    Lagdrill.run("ctl", run.path(), "set", "groups.nobody.consumers=2").exits(2);
    Lagdrill.run("ctl", run.path(), "set", "groups.billing.consumers=2").exits(0);
    Lagdrill.run("ctl", run.path(), "note", "all is well").exits(0);
    Lagdrill.run("ctl", run.path(), "skip").exits(0);
    live.await("the next phase", () -> run.into("steady", 1) && run.told("now has 2 consumers"));
  }

  @Test
  void whatCannotBeSafeDoesNotStart() throws IOException {
    Path drill = Lagdrill.drill(dir, SMALL + "phases: [{steady: {for: 10m}}]\n");
    Map<String, String> refusals =
        Map.of(
            window(3600, 7200),
            "the window opens at",
            window(-7200, -3600),
            "the window closed at",
            window(-60, 300),
            "the window closes in",
            "guards=[{when: broker.io_util > 80%, then: abort}]",
            "broker.io_util");
    Path out = dir.resolve("run");
    refusals.forEach((setting, why) -> {
      assertThat(Lagdrill.run("run", drill, "-y", "--out", out, "--set", setting).exits(2).err())
          .containsPattern("refused: .*" + why);
      assertThat(out).doesNotExist();
    });
    assertThat(Lagdrill.run("run", drill, "--out", out).exits(2).err()).contains("--yes");
  }

  private static String window(long fromSeconds, long toSeconds) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    return "window={from: '%s', to: '%s'}"
        .formatted(now.plusSeconds(fromSeconds), now.plusSeconds(toSeconds));
  }

  @Test
  void theReferenceDrillIsRefusedForItsTerabytes() {
    Map<String, String> environment =
        Map.of(
            "KAFKA_BOOTSTRAP", TestServers.shared().bootstrap(),
            "POSTGRES_URL", TestServers.shared().postgresUrl());
    Lagdrill.Result plan =
        Lagdrill.start(environment, "plan", "drills/quarterly.yaml", "--set", "metrics=")
            .finish()
            .exits(2);
    assertThat(plan.out() + plan.err())
        .containsPattern("refused: .*\\dTB.*\\Rrefused: it would fit with --scale");
  }

  @Test
  @Tag("slow")
  void theEndOfTheWindowAbortsADrillThatRunsLate() throws Exception {
    Path drill = Lagdrill.drill(dir, SMALL + "phases: [{steady: {for: 10s}}]\n");
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Lagdrill.Running live =
        Lagdrill.start("run", drill, "--yes", "--out", run.path(), "--set", window(-60, 45));
    live.await("the drill", () -> run.into("steady", 1));
    Lagdrill.run("ctl", run.path(), "pause").exits(0);

    assertThat(live.finish().exits(3).out()).contains("the window closed at");

    assertThat(Lagdrill.run("resume", run.path()).exits(2).err()).contains("outside the window");
    Lagdrill.run("clean", run.path()).exits(0);
  }

  @Test
  @Tag("slow")
  void ctlSetRescuesAStalledRecovery() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 20k/s, sizes: 200B, topics: {orders: {partitions: 24}}}
            groups: {billing: {consumers: 8, sink: {mode: row}}}
            phases: [{backlog: {until: 400k, timeout: 3m}}, {recovery: {budget: 10m}}]
            """);
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    try (Bystanders bystanders = new Bystanders()) {
      Lagdrill.Running live = Lagdrill.start("run", drill, "--yes", "--out", run.path());
      live.await("the recovery", () -> run.into("recovery", 8));
      double byRows = run.mean("recovery", "drain.rate", 1);

      Lagdrill.run(
              "ctl",
              run.path(),
              "set",
              "groups.billing.consumers=24",
              "groups.billing.sink.mode=batch",
              "groups.billing.sink.batch=200")
          .exits(0);

      System.out.println(live.finish().exits(0).out() + run.values("recovery", "drain.rate"));
      assertThat(run.storedAll("billing").stored()).isEqualTo(400_000);
      assertThat(run.told("now has 24 consumers")).isTrue();
      assertThat(Collections.max(run.values("recovery", "drain.rate"))).isGreaterThan(2 * byRows);
      bystanders.areUntouched();
    }
  }

  @Test
  @Tag("slow")
  void theReferenceDrillPassesAsASmokeTestWithNoEnvironment() {
    Lagdrill.run("run", "drills/quarterly.yaml", "--smoke", "--out", dir.resolve("run")).exits(0);
  }

  /** A topic, a group and a table of someone else's, named as much like a run's as they can be. */
  private static final class Bystanders implements AutoCloseable {
    private static final TopicPartition TOPIC = new TopicPartition("lagdrill-orders", 0);
    private static final String GROUP = "lagdrill-billing";

    private final Admin admin = SERVERS.kafka().admin();
    private final Connection database = SERVERS.postgres().connect();

    Bystanders() throws Exception {
      admin.createTopics(List.of(new NewTopic(TOPIC.topic(), 1, (short) 1))).all().get();
      try (KafkaProducer<String, String> producer =
          new KafkaProducer<>(
              SERVERS.kafka().settings(), new StringSerializer(), new StringSerializer())) {
        producer.send(new ProducerRecord<>(TOPIC.topic(), "theirs")).get();
      }
      Eventually.holds(() ->
          admin
              .alterConsumerGroupOffsets(GROUP, Map.of(TOPIC, new OffsetAndMetadata(1)))
              .all()
              .get());
      execute("create schema lagdrill_theirs; create table lagdrill_theirs.billing as select 7");
    }

    private void execute(String sql) throws SQLException {
      try (Statement statement = database.createStatement()) {
        statement.execute(sql);
      }
    }

    void areUntouched() throws Exception {
      assertThat(
              admin
                  .listOffsets(Map.of(TOPIC, OffsetSpec.latest()))
                  .partitionResult(TOPIC)
                  .get()
                  .offset())
          .isOne();
      assertThat(admin.listConsumerGroupOffsets(GROUP).partitionsToOffsetAndMetadata().get())
          .hasEntrySatisfying(TOPIC, committed -> assertThat(committed.offset()).isOne());
      try (Statement statement = database.createStatement();
          ResultSet rows =
              statement.executeQuery(
                  "select string_agg(b::text, '') from lagdrill_theirs.billing b")) {
        rows.next();
        assertThat(rows.getString(1)).isEqualTo("(7)");
      }
    }

    @Override
    public void close() throws SQLException {
      try (admin;
          database) {
        execute("drop schema lagdrill_theirs cascade");
        KafkaAccess.await(admin.deleteConsumerGroups(List.of(GROUP)).all(), "delete a group");
        KafkaAccess.await(admin.deleteTopics(List.of(TOPIC.topic())).all(), "delete a topic");
      }
    }
  }
}

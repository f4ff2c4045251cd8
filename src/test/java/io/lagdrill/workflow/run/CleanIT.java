package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.Servers;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestPrograms;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import io.lagdrill.testing.TestTopics;
import io.lagdrill.workflow.servers.ClusterLease;
import io.lagdrill.workflow.servers.LiveRuns;
import io.lagdrill.workflow.servers.RunResources;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** `clean` and `resume` act on a run's own objects, and only when no process is using them. */
class CleanIT {
  private static final Servers SERVERS = TestServers.shared().servers();
  private static final String ENDLESS =
      """
      workload: {rate: 200/s, sizes: 100B, topics: {orders: {partitions: 1}}}
      groups: {billing: {}}
      phases: [{steady: {for: 10m}}]
      """;

  @TempDir Path dir;

  @Test
  void aCopyOfALiveRunsDirectoryCanDoNothingToIt() throws Exception {
    Path undone = dir.resolve("undone");
    Path drill =
        Lagdrill.drill(
            dir,
            ENDLESS
                + "faults: [{during: steady, do: command, for: 9m, command: ['true'], undo: [touch, '%s']}]"
                    .formatted(undone));
    try (RunningDrill rehearsal = RunningDrill.start(drill)) {
      rehearsal.awaitAcknowledged(1);
      rehearsal.awaitEvent("\"fault\":{");
      Path copy = Files.createDirectory(dir.resolve("copy"));
      for (String name : List.of("journal.jsonl", "drill.yaml", "progress.json", "ledger.json")) {
        Files.copy(rehearsal.run.path().resolve(name), copy.resolve(name));
      }
      for (String command : List.of("clean", "resume", "audit")) {
        assertThat(Lagdrill.run(command, copy).exits(2).err())
            .contains("is live in " + rehearsal.run.path().toRealPath());
      }
      // On another machine the original is out of sight, and only the cluster can tell.
      Path journal = copy.resolve("journal.jsonl");
      Files.writeString(
          journal,
          Files.readString(journal)
              .replace(rehearsal.run.path().toRealPath() + "\"", "/elsewhere\""));
      assertThat(Lagdrill.run("clean", copy).exits(2).err())
          .contains("is live from another directory");
      assertThat(
              Lagdrill.run("clean", copy, "--set", "kafka.bootstrap=127.0.0.1:" + Daemon.freePort())
                  .exits(2)
                  .err())
          .contains("cannot connect");
      assertThat(undone).doesNotExist();
      assertNotTakenForDeadWhenTheBrokersDoNotSay();

      rehearsal.ctl("abort");
      rehearsal.ends(3);
      assertThat(rehearsal.run.audit("billing").findings()).isEmpty();
      assertThat(Lagdrill.run("clean", copy).exits(0).out()).contains("1 topic");
    }
  }

  @Test
  void theOriginalCannotCleanWhatItsCopyHasResumedOnASandbox() throws Exception {
    Path drill = Lagdrill.drill(dir, "sandbox", TestServers.shared().postgresUrl(), ENDLESS);
    Path original = dir.resolve("original");
    Path copy = dir.resolve("copy");
    try (RunningDrill first = RunningDrill.start(drill, original)) {
      first.awaitAcknowledged(1);
      first.ctl("abort");
      first.ends(3);
      TestPrograms.run(List.of("cp", "-r"), original, copy);
      Lagdrill.Running resumed = Lagdrill.start("resume", copy).awaitOutput("resumed after");
      try {
        assertThat(Lagdrill.run("clean", original).exits(2).err())
            .contains("by its sessions in Postgres");
      } finally {
        Lagdrill.run("ctl", copy, "abort");
        resumed.finish();
      }
    }
  }

  private static void assertNotTakenForDeadWhenTheBrokersDoNotSay() {
    Admin closed = SERVERS.kafka().admin();
    closed.close();
    try (Admin open = SERVERS.kafka().admin()) {
      Admin failing =
          (Admin)
              Proxy.newProxyInstance(
                  Admin.class.getClassLoader(),
                  new Class<?>[] {Admin.class},
                  (proxy, method, arguments) ->
                      method.invoke(
                          method.getName().equals("describeConsumerGroups") ? closed : open,
                          arguments));
      assertThat(new LiveRuns(open).leaseHolders()).hasSize(1);
      assertThatThrownBy(new LiveRuns(failing)::leaseHolders).isInstanceOf(DrillException.class);
    }
  }

  @Test
  void whatTheTeamBuiltOnTheRunsSchemaIsNamedAndNothingIsRemoved() throws Exception {
    String sink =
        "{sink: {mode: sql, setup: 'create type mood as enum (''ok''); create table t (id serial"
            + " primary key, m mood, body text); create view inner_view as table t', statement:"
            + " insert into t default values}}";
    try (RunningDrill rehearsal =
        RunningDrill.start(
            Lagdrill.drill(dir, ENDLESS.replace("{billing: {}}", "{billing: " + sink + "}")))) {
      rehearsal.awaitMore("billing", GroupTally.Counter.DRAINED, 1);
      rehearsal.ctl("abort");
      rehearsal.ends(3);
      String schema = rehearsal.run.names().schema();
      TestSql.execute(
          "create schema theirs; create view theirs.latest as table %1$s.t; create table theirs.people (id int references %1$s.t, feeling %1$s.mood)"
              .formatted(schema));
      try {
        assertThat(Lagdrill.run("clean", rehearsal.run.path()).exits(2).err())
            .contains(
                "view theirs.latest", "column feeling of table theirs.people", "people_id_fkey")
            .doesNotContain("inner_view");
        assertThat(TestSql.number("select count(*) from theirs.latest"))
            .as("tables stay until they are cleaned")
            .isPositive();
        assertThat(TestTopics.names()).contains(rehearsal.run.names().topic("orders"));
      } finally {
        TestSql.execute("drop schema theirs cascade");
      }
    }
  }

  @Test
  void aTopicThatOnlyHasTheNameOfTheRunsIsNeitherWrittenToNorDeleted() throws Exception {
    String prefix = "theirs-" + UUID.randomUUID().toString().substring(0, 8) + "-";
    List<String> topic = List.of(prefix + "orders");
    try (RunningDrill rehearsal =
            RunningDrill.start(Lagdrill.drill(dir, ENDLESS + "topic_prefix: " + prefix));
        Admin admin = SERVERS.kafka().admin()) {
      rehearsal.awaitAcknowledged(1);
      rehearsal.ctl("abort");
      rehearsal.ends(3);
      admin.deleteTopics(topic).all().get();
      Eventually.holds(() -> TestTopics.create(admin, new NewTopic(topic.get(0), 1, (short) 1)));
      assertThat(Lagdrill.run("resume", rehearsal.run.path()).exits(2).err())
          .contains("another has taken its name");
      assertThat(Lagdrill.run("clean", rehearsal.run.path()).exits(0).out())
          .contains("but not " + topic.get(0));
      assertThat(TestTopics.read(topic.get(0), "read_committed")).isEmpty();
      admin.deleteTopics(topic).all().get();
    }
  }

  @Test
  void aRunKilledBeforeItBeganCanBeCleanedOrRunAgain() throws Exception {
    Path drill =
        Files.writeString(dir.resolve("drill.yaml"), "name: test\n" + ENDLESS.replace("10m", "1s"));
    Path out = dir.resolve("run");
    for (String next : List.of("clean", "run")) {
      try (Lagdrill.Running first = Lagdrill.spawn("run", drill, "-y", "--out", out)) {
        first.await("initdb", () -> Files.exists(out.resolve("sandbox/servers/postgres.new")));
      }
      assertThat(Lagdrill.run("resume", out).exits(2).err()).contains("run the drill again");
      if (next.equals("clean")) {
        Lagdrill.run("clean", out).exits(0);
        assertThat(out).isEmptyDirectory();
      } else {
        Lagdrill.run("run", drill, "-y", "--out", out).exits(0);
      }
    }
  }

  @Test
  void ofRunsThatStartTogetherOneGoesOnAndTheOthersLeaveNothing() {
    List<String> runs = Stream.generate(RunNames::newId).limit(3).toList();
    List<CompletableFuture<ClusterLease>> claims =
        runs.stream()
            .map(run ->
                CompletableFuture.supplyAsync(
                        () -> ClusterLease.claim(SERVERS.kafka(), run, run),
                        task -> new Thread(task).start())
                    .exceptionally(refused -> null))
            .toList();
    List<ClusterLease> live =
        claims.stream().map(CompletableFuture::join).filter(Objects::nonNull).toList();
    try {
      assertThat(live).hasSize(1);
      assertThat(TestTopics.groups())
          .filteredOn(group -> runs.stream().anyMatch(group::contains))
          .hasSize(1);
    } finally {
      live.forEach(ClusterLease::close);
      RunResources.stale(SERVERS).forEach(run -> run.remove(SERVERS));
    }
  }
}

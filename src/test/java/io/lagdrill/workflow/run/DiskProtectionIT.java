package io.lagdrill.workflow.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.FakeExporter;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskProtectionIT {
  private static final String ENDLESS =
      """
      workload: {rate: 200/s, sizes: 100B, topics: {orders: {partitions: 1}}}
      groups: {reader: {sink: {mode: none}}}
      phases: [{steady: {for: 10m}}]
      """;

  @TempDir Path dir;

  @Test
  void theTeamsOwnStatementStopsAtTheDatabasesBudgetAndTheSizeToldIsTrue() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
              disk_budget: 50MB
            workload: {rate: 5k/s, sizes: 100B, topics: {orders: {partitions: 4}}}
            groups:
              billing:
                consumers: 2
                sink:
                  mode: sql
                  setup: create table t (v text); alter table t alter v set storage external
                  statement: insert into t select repeat('x', 20000)
            phases: [{backlog: {until: 10k, timeout: 2m}}, {recovery: {budget: 2m}}]
            """);
    try (RunningDrill rehearsal = RunningDrill.start(drill)) {
      String summary = rehearsal.ends(3).out();
      double size =
          (double)
              TestSql.number(
                  "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND"
                      + " relnamespace = '"
                      + rehearsal.run.names().schema()
                      + "'::regnamespace");
      assertThat(size / Bytes.MB).isBetween(45.0, 52.0);
      assertThat(summary)
          .contains("postgres.disk_budget", "about " + HumanFormat.bytes(size) + " in Postgres");
    }
  }

  @Test
  void loadAtMaxStopsAtTheBrokersBudget() throws Exception {
    Path drill =
        Files.writeString(
            dir.resolve("drill.yaml"),
            """
            name: test
            kafka: {bootstrap: '%s', disk_budget: 100MB}
            workload: {rate: 100/s, sizes: 1KB, topics: {orders: {partitions: 2}}}
            groups: {reader: {sink: {mode: none}}}
            phases: [{warmup: {for: 3s}}, {backlog: {rate: max, for: 30s}}]
            """
                .formatted(TestServers.shared().bootstrap()));
    // The plan would refuse this drill, so it starts with a budget that `resume` then lowers.
    Path run = dir.resolve("run");
    Lagdrill.Running first =
        Lagdrill.start("run", drill, "-y", "--out", run, "--set", "kafka.disk_budget=");
    first.await("the run", () -> new ObservedRun(run).journal().contains("\"header\""));
    Lagdrill.run("ctl", run, "abort").exits(0);
    first.finish().exits(3);
    try {
      assertThat(Lagdrill.run("resume", run, "--set", "kafka.disk_budget=100MB").exits(3).out())
          .contains("kafka.disk_budget");
      String topic = new ObservedRun(run).names().topic("orders");
      try (Admin admin = TestServers.shared().servers().kafka().admin()) {
        List<Integer> brokers =
            admin.describeCluster().nodes().get().stream().map(Node::id).toList();
        long size =
            admin.describeLogDirs(brokers).allDescriptions().get().values().stream()
                .flatMap(dirs -> dirs.values().stream())
                .flatMap(logs -> logs.replicaInfos().entrySet().stream())
                .filter(replica -> replica.getKey().topic().equals(topic))
                .mapToLong(replica -> replica.getValue().size())
                .sum();
        assertThat((double) size / Bytes.MB).isBetween(90.0, 104.0);
      }
      assertThat(Lagdrill.report(run).at("/phases/1/shortfall").asLong()).isZero();
    } finally {
      Lagdrill.run("clean", run).exits(0);
    }
  }

  @Test
  void aBrokersFullDiskAbortsAndItsExportersTokensStayOutOfTheRun() throws Exception {
    int port = Daemon.freePort();
    try (FakeExporter exporter = new FakeExporter()) {
      Path drill =
          Lagdrill.drill(
              dir,
              ENDLESS
                  + "metrics: {node_exporters: ['http://%1$s/metrics?token=Zq81xKw7', 'http://Hh52pLm9@%1$s']}"
                      .formatted(exporter.address()));
      ObservedRun run = new ObservedRun(dir.resolve("run"));
      Lagdrill.Running live =
          Lagdrill.start("run", drill, "-y", "--out", run.path(), "--serve", port);
      try {
        live.await("the load", () -> run.into("steady", 2));
        try (InputStream page = URI.create("http://127.0.0.1:" + port).toURL().openStream()) {
          assertThat(new String(page.readAllBytes(), UTF_8))
              .contains(exporter.address())
              .doesNotContain("Zq81xKw7", "Hh52pLm9");
        }
        exporter.used = 0.95;
        Eventually.holds(() -> assertThat(run.told("a broker's disk is 95% full")).isTrue());
      } finally {
        Lagdrill.run("ctl", run.path(), "abort");
      }
      run.holdsNoneOf(live.finish().exits(3), "Zq81xKw7", "Hh52pLm9");
      Lagdrill.run("clean", run.path()).exits(0);
    }
  }

  @Test
  void theLoadHaltsWhileNoBrokerSaysHowFullItIs() throws Exception {
    Sandbox sandbox = TestServers.shared().sandbox().orElse(null);
    assumeTrue(sandbox != null);
    try (RunningDrill rehearsal =
        RunningDrill.start(Lagdrill.drill(dir, ENDLESS + "metrics: {max_age: 3s}"))) {
      rehearsal.awaitAcknowledged(1);
      sandbox.stopBroker(1);
      try {
        Eventually.holds(
            () -> assertThat(rehearsal.run.values("steady", "order.load")).last().isEqualTo(0.0));
        assertThat(rehearsal.run.told("disk protection cannot read the brokers' free space"))
            .isTrue();
      } finally {
        sandbox.startBroker(1);
      }
      rehearsal.awaitEvent("disk protection has its readings again");
      rehearsal.awaitAcknowledged(1000);
    }
  }

  @Test
  void aSandboxThatRunsOutOfRoomAborts() throws Exception {
    Path disk = Files.createDirectory(dir.resolve("disk"));
    assumeTrue(
        HostFailuresIT.system("mount", "-t", "tmpfs", "-o", "size=4g", "tmpfs", disk.toString()));
    try (RunningDrill rehearsal =
        RunningDrill.start(
            Files.writeString(dir.resolve("drill.yaml"), "name: test\n" + ENDLESS),
            disk.resolve("run"))) {
      rehearsal.awaitAcknowledged(1);
      assertThat(HostFailuresIT.system("mount", "-o", "remount,size=2g", disk.toString())).isTrue();
      Eventually.holds(() -> assertThat(rehearsal.run.told("is free under the sandbox")).isTrue());
      rehearsal.ends(3);
    } finally {
      assertThat(HostFailuresIT.system("umount", "--lazy", disk.toString())).isTrue();
    }
  }
}

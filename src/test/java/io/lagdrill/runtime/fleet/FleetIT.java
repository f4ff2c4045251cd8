package io.lagdrill.runtime.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs three worker processes against three brokers. */
@Tag("slow")
class FleetIT {
  private static final String WORKLOAD =
      """
      workers: 3
      workload: {rate: 1500/s, sizes: 200B, producers: 1, topics: {orders: {partitions: 6}}}
      """;

  /** Without this, faketime makes every timed wait of a JVM return at once. */
  private static final String FAKETIME_JVM_FIX = "FAKETIME_FORCE_MONOTONIC_FIX=0";

  @TempDir static Path home;
  private static Sandbox servers;

  @TempDir Path dir;
  private final List<Lagdrill.Running> started = new ArrayList<>();
  private Path drill;
  private ObservedRun run;

  @BeforeAll
  static void start() {
    LogManager.getLogManager().reset();
    servers =
        Sandbox.start(home.resolve("s"), new SandboxSpec(3, SandboxSpec.Programs.AUTO), true, true);
  }

  @AfterAll
  static void stop() {
    servers.close();
  }

  @AfterEach
  void endProcesses() {
    for (Lagdrill.Running each : started) {
      each.process().descendants().forEach(ProcessHandle::destroyForcibly);
      each.close();
    }
  }

  private void drill(String yaml) throws IOException {
    drill = Lagdrill.drill(dir, servers.bootstrap(), servers.postgresUrl(), WORKLOAD + yaml);
    run = new ObservedRun(dir.resolve("run"));
  }

  private Lagdrill.Running spawn(List<String> wrapper, Object... args) throws IOException {
    started.add(Lagdrill.spawnUnder(wrapper, args));
    return started.getLast();
  }

  private Lagdrill.Running worker(String name, String... wrapper) throws IOException {
    return spawn(List.of(wrapper), "-Xmx400m", "worker", drill, "--name", name);
  }

  private Lagdrill.Running coordinator() throws IOException {
    return spawn(List.of(), "run", drill, "--yes", "--out", run.path());
  }

  @Test
  void ratesAndStepsHoldForTheFleetWhateverItsClocksSay() throws Exception {
    drill(
        """
        groups: {billing: {consumers: 4, max_rate: 2500/s, sink: {batch: 50}}}
        phases:
          - warmup: {for: 15s}
          - steady: {for: 12s}
          - backlog: {until: 60k}
          - recovery:
              budget: 3m
              steps: [{below: 40k, speed: 70%}, {below: 18k, speed: 40%}]
        """);
    String faketime = Daemon.program("faketime");
    List<Lagdrill.Running> workers =
        List.of(
            worker("punctual"),
            worker(
                "early",
                "env",
                FAKETIME_JVM_FIX,
                faketime,
                "-m",
                "--exclude-monotonic",
                "-f",
                "+40m"),
            worker(
                "late",
                "env",
                FAKETIME_JVM_FIX,
                faketime,
                "-m",
                "--exclude-monotonic",
                "-f",
                "-40m"));

    System.out.println(coordinator().finish().exits(0).out());

    workers.forEach(worker -> worker.finish().exits(0));
    run.storedAll("billing");
    assertThat(Lagdrill.report(run.path()).at("/groups/billing/peak_lag").asLong())
        .isEqualTo(60_000);
    assertRate("steady load", run.mean("steady", "load.rate", 1), 1500, 5);
    assertRate("backlog load", run.mean("backlog", "load.rate", 2), 3000, 5);
    assertThat(run.mean("steady", "drain.latency", 1)).isBetween(0.001, 10.0);
    List<Double> caps = run.values("recovery", TimeSeries.cap("billing"));
    List<Double> rates = run.values("recovery", "drain.rate");
    List<Double> distinct = caps.stream().distinct().toList();
    assertThat(distinct).hasSize(3);
    for (double cap : distinct) {
      List<Double> under = rates.subList(caps.indexOf(cap) + 1, caps.lastIndexOf(cap));
      assertRate(
          "drain", under.stream().mapToDouble(rate -> rate).average().orElseThrow(), cap, 10);
    }
  }

  private static void assertRate(String what, double measured, double ordered, int percent) {
    System.out.printf("%s: %.0f/s of %.0f/s%n", what, measured, ordered);
    assertThat(measured).as(what).isCloseTo(ordered, withinPercentage(percent));
  }

  @Test
  void workersDieInTheBacklogAndInRecoveryAndOneComesBack() throws Exception {
    drill(
        """
        groups: {billing: {consumers: 6, max_rate: 3k/s}}
        phases: [{backlog: {until: 90k, timeout: 5m}}, {recovery: {budget: 4m}}]
        """);
    Lagdrill.Running first = worker("a");
    Lagdrill.Running second = worker("b");
    worker("c");
    Lagdrill.Running coordinator = coordinator();

    coordinator.await("the backlog", () -> run.into("backlog", 4));
    first.close();
    coordinator.await("the loss", () -> run.told("has been silent"));
    worker("a");
    coordinator.await("its return", () -> run.told("joins, with 33"));
    coordinator.await("the recovery", () -> run.into("recovery", 4));
    second.close();

    System.out.println(coordinator.finish().exits(0).out() + run.timeline());
    System.out.println(run.storedAll("billing") + "\n" + run.values("backlog", "load.rate"));
    System.out.println(run.values("recovery", "drain.rate"));
    assertThat(run.timeline()).filteredOn(text -> text.contains("has been silent")).hasSize(2);
    assertThat(run.record().workers()).anyMatch(row -> row.share() == 0.5);
    assertThat(run.record().progress().tallies()).hasSize(4);
    assertThat(run.record().progress().total().load().shortfall()).isGreaterThan(4000);
  }

  @Test
  void withoutItsCoordinatorTheLoadStopsAndResumeFinishesTheDrill() throws Exception {
    String controlBootstrap = TestServers.shared().bootstrap();
    drill(
        """
        control: {bootstrap: '%s'}
        groups: {billing: {consumers: 3}}
        phases: [{backlog: {until: 70k, timeout: 5m}}, {recovery: {budget: 4m}}]
        """
            .formatted(controlBootstrap));
    List<Lagdrill.Running> workers = List.of(worker("a"), worker("b"), worker("c"));
    Lagdrill.Running coordinator = coordinator();
    coordinator.await("the backlog", () -> run.into("backlog", 4));
    RunNames names = run.record().header().names();

    coordinator.close();
    long killed = System.nanoTime();

    double stoppedAfter = 0;
    try (Admin admin = KafkaAccess.of(TestServers.PLAIN_KAFKA, servers.bootstrap()).admin()) {
      assertThat(admin.listTopics().names().get())
          .noneMatch(name -> name.contains("_control") && name.contains(names.drain()));
      for (long seen = 0; System.nanoTime() - killed < 17e9; Thread.sleep(100)) {
        long now = messages(admin, names.topic("orders"));
        stoppedAfter = now > seen ? (System.nanoTime() - killed) / 1e9 : stoppedAfter;
        seen = now;
      }
    }
    System.out.printf("the load stopped %.1f s after the kill%n", stoppedAfter);
    assertThat(stoppedAfter).isBetween(5.0, 12.0);

    System.out.println(spawn(List.of(), "resume", run.path()).finish().exits(0).out());

    workers.forEach(worker -> assertThat(worker.finish().exits(0).err()).contains("no order came"));
    GroupAudit audit = run.storedAll("billing");
    assertThat(List.of(audit.acknowledged(), audit.unconfirmed())).containsExactly(70_000L, 0L);
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      Eventually.holds(() ->
          assertThat(admin.listTopics().names().get())
              .noneMatch(name -> name.contains(names.drain())));
    }
  }

  private static long messages(Admin admin, String topic) throws Exception {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    IntStream.range(0, 6).forEach(n -> ends.put(new TopicPartition(topic, n), OffsetSpec.latest()));
    return admin.listOffsets(ends).all().get().values().stream().mapToLong(e -> e.offset()).sum();
  }
}

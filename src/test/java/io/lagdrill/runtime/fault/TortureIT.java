package io.lagdrill.runtime.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.testing.IndependentAudit;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every kind of fault in a seeded order on three brokers, and kills lagdrill with SIGKILL. A
 * round has ten faults; {@code -Dtorture.rounds=20} gives 200, and {@code -Dtorture.seed} another
 * order.
 */
class TortureIT {
  private static final int ROUNDS = Integer.getInteger("torture.rounds", 1);
  private static final long SEED = Long.getLong("torture.seed", 1);
  private static final List<String> GROUPS = List.of("row", "batch", "copy");
  private static final List<String> ON_A_GROUP =
      List.of(
          "kill_consumer",
          "stall_consumer",
          "add_consumer",
          "lock_table",
          "slow_database",
          "drop_connections");
  private static final int FAULTS_IN_A_ROUND = 10;

  /** In a long run, a broker needs time to come back before the next goes. */
  private static final int SECONDS_APART = ROUNDS == 1 ? 2 : 4;

  private final Random random = new Random(SEED);
  @TempDir Path dir;

  @Test
  void nothingIsLostDoubledOrOutOfOrder() throws Exception {
    LogManager.getLogManager().reset();
    Path drill = Files.writeString(dir.resolve("torture.yaml"), drill());
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    int kills = (ROUNDS + 1) / 2;
    int between = ROUNDS * FAULTS_IN_A_ROUND / kills;
    long start = System.nanoTime();

    Lagdrill.Running process = Lagdrill.spawn("run", drill, "--out", run.path(), "--keep");
    try {
      for (int kill = 0; kill < kills; kill++) {
        awaitFaults(process, run, kill * between + 3 + random.nextInt(between - 3));
        Thread.sleep(random.nextInt(1500));
        process.close();
        process = Lagdrill.spawn("resume", run.path(), "--keep");
      }
      awaitFaults(process, run, ROUNDS * FAULTS_IN_A_ROUND);
      Lagdrill.Result result = process.finish();
      // A kill that falls in the recovery leaves its time open.
      assertThat(result.exit()).as("%s%n%s", result.err(), result.out()).isIn(0, 4);
    } finally {
      process.close();
    }

    List<FaultRecord> faults = run.record().faults();
    assertThat(faults).hasSize(ROUNDS * FAULTS_IN_A_ROUND).allMatch(one -> one.undone() != null);
    assertThat(run.events("resumed after a gap")).hasSize(kills);
    assertThat(dir.resolve("broken")).doesNotExist();
    System.out.printf(
        "seed %d: %d faults, %d kills, %d s, %s%n",
        SEED,
        faults.size(),
        kills,
        (System.nanoTime() - start) / 1_000_000_000,
        run.events("did not take effect"));
    auditIndependently(run);
  }

  private static void awaitFaults(Lagdrill.Running process, ObservedRun run, int count) {
    for (int next = 1; next <= count; next++) {
      String line = "{\"fault\":{\"number\":" + next + ",";
      process.await("fault " + next, () -> run.journal().contains(line));
    }
  }

  private static void auditIndependently(ObservedRun run) throws Exception {
    SandboxSpec three = new SandboxSpec(3, SandboxSpec.Programs.AUTO);
    try (Sandbox servers = Sandbox.start(run.path().resolve("sandbox"), three, true, true);
        Connection connection =
            PostgresAccess.of(TestServers.PLAIN_POSTGRES, servers.postgresUrl()).connect()) {
      Map<IndependentAudit.Id, String> log =
          IndependentAudit.log(servers.bootstrap(), run.names().topic("orders"));
      Set<IndependentAudit.Id> acknowledged = IndependentAudit.acknowledged(run.path());
      assertThat(acknowledged).hasSizeGreaterThan(1000);
      for (String group : GROUPS) {
        IndependentAudit audit =
            IndependentAudit.of(connection, run.names().table(group), log, acknowledged);
        System.out.println(group + ": " + audit + ", audit " + run.audit(group));
        assertThat(audit).as(group).isEqualTo(new IndependentAudit(log.size(), 0, 0, 0, 0));
        assertThat(run.audit(group).stored()).isEqualTo(log.size());
        assertThat(run.audit(group).findings()).isEmpty();
      }

      // The check can fail.
      String table = run.names().table("copy");
      try (Statement corrupt = connection.createStatement()) {
        corrupt.execute(
            """
            DELETE FROM :t WHERE partition = 0 AND ordinal = 1;
            INSERT INTO :t SELECT * FROM :t WHERE partition = 0 AND ordinal = 3;
            UPDATE :t SET ordinal = 11 - ordinal WHERE partition = 0 AND ordinal IN (5, 6);
            UPDATE :t SET value = 'x' WHERE partition = 0 AND ordinal = 8
            """
                .replace(":t", table));
      }
      assertThat(IndependentAudit.of(connection, table, log, acknowledged))
          .isEqualTo(new IndependentAudit(log.size(), 1, 1, 1, 1));
    }
  }

  /**
   * Each round builds a backlog and drains it at a capped rate, so that faults hit uncommitted
   * rows.
   */
  private String drill() {
    StringBuilder phases = new StringBuilder();
    StringBuilder faults = new StringBuilder();
    for (int round = 0; round < ROUNDS; round++) {
      phases.append(
          """
            - backlog: {name: build%1$d, for: 3s, rate: 2k/s, consumers: %2$s}
            - steady: {name: drain%1$d, for: %3$ds}
          """
              .formatted(
                  round,
                  random.nextBoolean() ? "paused" : "stopped",
                  (FAULTS_IN_A_ROUND + 1) * SECONDS_APART));
      List<String> kinds = kinds(round);
      for (int i = 0; i < kinds.size(); i++) {
        faults.append(
            "  - {during: drain%d, after: %ds, for: %dms, do: %s}\n"
                .formatted(
                    round, 1 + i * SECONDS_APART, 1000 + random.nextInt(4000), kinds.get(i)));
      }
    }
    return """
    name: torture
    sandbox: {brokers: 3}
    workload:
      rate: 300/s
      sizes: {100B: 90%%, 3KB: 10%%}
      producers: 2
      topics:
        orders: {partitions: 6}
    groups:
      row:
        consumers: 2
        max_rate: 800/s
        consumer: {session.timeout.ms: 6000, max.poll.interval.ms: 5000}
        sink: {mode: row}
      batch:
        consumers: 3
        max_rate: 800/s
        consumer:
          session.timeout.ms: 6000
          max.poll.interval.ms: 5000
          partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
        sink: {mode: batch}
      copy:
        consumers: 2
        max_rate: 800/s
        consumer: {group.protocol: consumer, max.poll.interval.ms: 5000}
        sink: {mode: copy}
    breaker: {open_for: 1s}
    phases:
    %s  - recovery: {budget: 30m}
    faults:
    %s\
    """
        .formatted(phases, faults);
  }

  /** Over three rounds, each kind hits each group. */
  private List<String> kinds(int round) {
    List<String> kinds = new ArrayList<>();
    for (String kind : ON_A_GROUP) {
      kinds.add(kind + ", group: " + GROUPS.get((round + kinds.size()) % GROUPS.size()));
    }

    Collections.shuffle(kinds, random);
    kinds.add(0, "kill_broker, broker: " + (2 * round % 3 + 1));
    // Postgres gets time to come back before a fault needs it.
    kinds.addAll(
        4,
        List.of(
            "kill_postgres",
            "stop_broker, broker: " + ((2 * round + 1) % 3 + 1),
            "command, command: [touch, '%1$s'], undo: [rm, -f, '%1$s']"
                .formatted(dir.resolve("broken"))));
    return kinds;
  }
}

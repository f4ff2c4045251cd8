package io.lagdrill.runtime.drain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RestrictedDatabase;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Makes the database refuse writes for far longer than the consumers' poll interval. */
@Tag("slow")
class OutagesIT {
  private static final Duration OUTAGE = Duration.ofSeconds(20);
  private static final List<String> GROUPS = List.of("keyed", "bulk");
  private static final String DRILL =
      """
      workload: {rate: 5k/s, sizes: 200B, topics: {orders: {partitions: 4}}}
      groups:
        keyed:
          consumers: 2
          max_rate: 1k/s
          consumer: {max.poll.interval.ms: 8000}
          sink: {mode: batch, pool: 12}
        bulk:
          consumers: 2
          max_rate: 1k/s
          consumer: {max.poll.interval.ms: 8000, group.protocol: consumer}
          sink: {mode: copy}
      phases:
        - backlog: {until: 12k, timeout: 2m}
        - recovery: {budget: 3m}
      """;

  @TempDir Path dir;

  @Test
  void postgresStoppedMidDrain() throws Exception {
    Optional<Sandbox> sandbox = TestServers.shared().sandbox();
    assumeTrue(sandbox.isPresent());
    try (RunningDrill running = RunningDrill.start(Lagdrill.drill(dir, DRILL))) {
      running.awaitMore("keyed", GroupTally.Counter.DRAINED, 1000);
      sandbox.get().stopPostgres();
      try {
        Thread.sleep(OUTAGE.toMillis());
      } finally {
        sandbox.get().startPostgres();
      }
      assertRecovers(running, TestServers.shared().postgresUrl());
      assertBreakersOpenedAndClosed(running.run);
    }
  }

  /** As after a failover, connections made meanwhile stay read-only when it is over. */
  @Test
  void aDatabaseThatTurnsReadOnly() throws Exception {
    try (RestrictedDatabase tenant = new RestrictedDatabase();
        RunningDrill running =
            RunningDrill.start(
                Lagdrill.drill(dir, TestServers.shared().bootstrap(), tenant.url(), DRILL))) {
      running.awaitMore("keyed", GroupTally.Counter.DRAINED, 1000);
      TestSql.execute("ALTER DATABASE " + tenant.name + " SET default_transaction_read_only = on");
      TestSql.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
              .formatted(tenant.name));
      Thread.sleep(OUTAGE.toMillis());
      TestSql.execute("ALTER DATABASE " + tenant.name + " RESET default_transaction_read_only");
      long failed = running.run.count("keyed", GroupTally.Counter.FAILED_WRITES);

      assertRecovers(running, tenant.url());
      assertBreakersOpenedAndClosed(running.run);
      assertThat(running.run.count("keyed", GroupTally.Counter.FAILED_WRITES) - failed)
          .as("one failure clears the whole pool")
          .isLessThanOrEqualTo(3);
    }
  }

  /** The lock lasts until writes are aborted and retried, which must not pile up sessions. */
  @Test
  void aTableLockedPastThePollInterval() throws Exception {
    String faults =
        """
        faults:
          - {during: recovery, after: 2s, do: lock_table, group: keyed, for: 45s}
          - {during: recovery, after: 2s, do: lock_table, group: bulk, for: 45s}
        """;
    try (RunningDrill running = RunningDrill.start(Lagdrill.drill(dir, DRILL + faults))) {
      running.awaitMore("bulk", GroupTally.Counter.FAILED_WRITES, 1);
      Thread.sleep(5000);
      assertThat(
              TestSql.number(
                  "SELECT count(*) FROM pg_stat_activity WHERE application_name = '%s'"
                      .formatted(running.run.names().sinkApplicationName("bulk"))))
          .isLessThanOrEqualTo(2);
      assertRecovers(running, TestServers.shared().postgresUrl());
    }
  }

  private static void assertRecovers(RunningDrill running, String postgresUrl) throws Exception {
    System.out.println(
        running.ends(0).out().lines().filter(line -> line.contains("caught up")).toList());
    assertThat(running.run.rebalances()).isZero();
    for (String group : GROUPS) {
      running.assertExactlyOnce(group, TestServers.shared().bootstrap(), postgresUrl);
    }
  }

  private static void assertBreakersOpenedAndClosed(ObservedRun run) {
    for (String group : GROUPS) {
      assertThat(run.events("the breaker of " + group + " opens")).isNotEmpty();
      assertThat(run.events("the breaker of " + group + " closes")).isNotEmpty();
    }
  }
}

package io.lagdrill.runtime.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spoils a run's data in a known way, and expects the audit to say exactly that. */
class AuditIT {
  @TempDir Path dir;

  @Test
  void findsDeletedAlteredDoubledAndReorderedRows() throws Exception {
    // 1,001 messages do not fill the last batch, and stopped consumers have no commit to count
    // from.
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 5k/s, sizes: 3KB, producers: 1, topics: {orders: {partitions: 2}}}
            groups:
              keyed: {sink: {mode: batch, batch: 1000, payload: digest}}
              bulk: {sink: {mode: copy}}
            phases:
              - backlog: {until: 1001, consumers: stopped, timeout: 2m}
              - recovery: {budget: 2m}
            """);
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.ends(0);
      ObservedRun run = running.run;
      assertThat(Lagdrill.run("audit", run.path()).exits(0).out()).contains("1,001 stored");
      running.assertExactlyOnce("bulk");
      String keyed = run.names().table("keyed");
      String bulk = run.names().table("bulk");
      assertThat(TestSql.number("SELECT count(pg_column_compression(value)) FROM " + bulk))
          .as("values that TOAST compressed")
          .isZero();

      TestSql.execute(
          "DELETE FROM " + keyed + " WHERE partition = 0 AND sequence % 2 = 0 AND sequence < 14");
      assertThat(Lagdrill.run("audit", run.path()).exits(1).out()).contains(" 7 lost");
      assertThat(run.audit("keyed").findings()).containsExactly("7 lost");
      assertThat(run.audit("bulk").findings()).isEmpty();
      assertThat(Lagdrill.report(run.path()).get("verdict").asText()).isEqualTo("fail");

      TestSql.execute(
          """
          UPDATE :keyed SET value = 'abcd' WHERE partition = 1 AND sequence = 9;
          UPDATE :bulk SET value = overlay(value PLACING '\\x00ff' FROM 2000)
            WHERE partition = 0 AND sequence < 3;
          UPDATE :bulk SET value = NULL WHERE partition = 0 AND sequence = 3;
          INSERT INTO :bulk SELECT * FROM :bulk WHERE partition = 1 AND sequence < 5;
          UPDATE :bulk SET ordinal = 41 - ordinal WHERE partition = 1 AND ordinal IN (20, 21)
          """
              .replace(":keyed", keyed)
              .replace(":bulk", bulk));
      Lagdrill.run("audit", run.path()).exits(1);
      assertThat(run.audit("keyed").findings()).containsExactly("7 lost", "1 corrupt");
      assertThat(run.audit("bulk").findings())
          .containsExactly("5 duplicated", "1 reordered", "4 corrupt");
    }
  }

  @Test
  void messagesDeletedFromKafkaUnreadAreLostBeforeAndAfterTheDrain() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 500/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups:
              stores: {}
              reads: {sink: {mode: none}}
            phases:
              - backlog: {for: 10m}
              - recovery: {budget: 2m}
            """);
    try (RunningDrill running = RunningDrill.start(drill);
        Admin admin = TestServers.shared().servers().kafka().admin()) {
      ObservedRun run = running.run;
      running.awaitAcknowledged(100);
      running.ctl("abort");
      running.ends(3);
      assertThat(run.audit("stores").pending()).isGreaterThanOrEqualTo(100);

      TopicPartition only = new TopicPartition(run.names().topic("orders"), 0);
      admin.deleteRecords(Map.of(only, RecordsToDelete.beforeOffset(7))).all().get();
      Lagdrill.run("audit", run.path()).exits(1);
      assertSevenLost(run);

      running.resume();
      running.awaitEvent("resumed after");
      running.ctl("skip");
      running.ends(1);
      assertSevenLost(run);
      assertThat(run.audit("stores").pending()).isZero();
      assertThat(run.events("7 messages were deleted from Kafka")).hasSize(2);
    }
  }

  private static void assertSevenLost(ObservedRun run) {
    assertThat(run.audit("stores").findings()).containsExactly("7 lost");
    assertThat(run.audit("reads").findings()).containsExactly("7 lost");
  }
}

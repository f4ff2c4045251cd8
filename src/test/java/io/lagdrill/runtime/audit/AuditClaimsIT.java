package io.lagdrill.runtime.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The audit changes nothing of the team's, and says no more than it compared. */
class AuditClaimsIT {
  private final String id = "app" + UUID.randomUUID().toString().substring(0, 8);

  @TempDir Path dir;

  @Test
  void aPropertiesFileOfTheTeamsApplicationLendsOnlyItsConnection() throws Exception {
    Path properties =
        Files.writeString(
            dir.resolve("app.properties"),
            "group.id="
                + id
                + "\n"
                + "auto.commit.interval.ms=1\n"
                + "enable.idempotence=false\n"
                + "session.timeout.ms=30000\n");
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 1k/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups:
              app: {external: {id: %s, pause: ['true'], resume: ['true']}}
              modern: {consumer: {group.protocol: consumer}, sink: {mode: none}}
            phases: [{backlog: {until: 1k, timeout: 2m}}]
            """
                .formatted(id));
    Path run = dir.resolve("run");
    Lagdrill.Result result =
        Lagdrill.run(
            "run",
            drill,
            "-y",
            "--keep",
            "--out",
            run,
            "--set",
            "kafka.properties_file=" + properties);
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      assertThat(result.exits(0).err()).containsOnlyOnce("enable.idempotence, group.id");
      assertThat(Lagdrill.run("audit", run).exits(4).out())
          .contains("not audited")
          .doesNotContain("clean");
      assertThat(admin.listConsumerGroupOffsets(id).partitionsToOffsetAndMetadata().get())
          .isEmpty();
      TopicPartition partition =
          new TopicPartition(new ObservedRun(run).names().topic("orders"), 0);
      assertThat(
              admin
                  .describeProducers(List.of(partition))
                  .partitionResult(partition)
                  .get()
                  .activeProducers())
          .as("only idempotent producers have an id")
          .isNotEmpty();
    } finally {
      Lagdrill.run("clean", run).exits(0);
    }
  }

  @Test
  void aCountLeavesOutTheRowsFromBeforeTheDrill() throws Exception {
    TestSql.execute("create table " + id + " as select generate_series(1, 5000) as n");
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 1k/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups: {app: {external: {id: %1$s, pause: ['true'], resume: ['true'], count: 'select count(*) from %1$s'}}}
            phases: [{backlog: {until: 1k, timeout: 2m}}]
            """
                .formatted(id));
    try (RunningDrill running = RunningDrill.start(drill);
        Admin admin = TestServers.shared().servers().kafka().admin()) {
      running.ends(0);
      Path run = running.run.path();
      admin
          .alterConsumerGroupOffsets(
              id,
              Map.of(
                  new TopicPartition(running.run.names().topic("orders"), 0),
                  new OffsetAndMetadata(1000)))
          .all()
          .get();
      assertThat(Lagdrill.run("audit", run).exits(1).out()).contains("1,000 lost");
      TestSql.execute("insert into " + id + " select generate_series(1, 1000)");
      assertThat(Lagdrill.run("audit", run).exits(0).out())
          .contains("1,000 stored", "row count matches")
          .doesNotContain("lost", "clean");
      assertThat(
              Lagdrill.run(
                      "run",
                      drill,
                      "-y",
                      "--out",
                      dir.resolve("2"),
                      "--set",
                      "groups.app.external.count=select nope")
                  .exits(2)
                  .err())
          .contains("count does not work");
    } finally {
      TestSql.execute("drop table " + id);
    }
  }

  @Test
  void whatWasNotStoredIsNamedAndNoAuditIsMadeWithoutTheLedger() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload:
              rate: 2k/s
              topics: {orders: {partitions: 1, template: '{"id": {{number 1..100}}}'}}
            groups:
              strict:
                sink:
                  mode: sql
                  setup: create table parent (id int primary key); insert into parent select generate_series(1, 60); create table child (p int references parent)
                  statement: insert into child values (:id)
              lenient:
                sink:
                  mode: sql
                  setup: create table seen (id int primary key)
                  statement: insert into seen values (:id) on conflict do nothing
            phases: [{backlog: {until: 2k, timeout: 2m}}, {recovery: {budget: 2m}}]
            """);
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.ends(4);
      Path run = running.run.path();
      assertThat(Lagdrill.report(run).get("reason").asText())
          .containsPattern("rejected (3[5-9]|4[0-5])% of the messages of strict")
          .contains(
              "foreign key constraint \"child_p_fkey\"",
              "95% of the statements of lenient changed nothing");
      String schema = running.run.names().schema();
      assertThat(running.run.audit("strict").stored())
          .isEqualTo(TestSql.number("select count(*) from " + schema + ".child"));
      assertThat(running.run.audit("lenient").stored())
          .isEqualTo(TestSql.number("select count(*) from " + schema + ".seen"));

      Files.delete(run.resolve("ledger.json"));
      assertThat(Lagdrill.run("audit", run).exits(5).err()).contains("ledger.json is missing");
      assertThat(
              Lagdrill.run(
                      "validate",
                      drill,
                      "--set",
                      "postgres=",
                      "--set",
                      "groups={app: {external: {id: a, pause: [a], resume: [b], count: select 1}}}")
                  .exits(2)
                  .err())
          .contains("needs postgres.url");
      new RunDirectory(run).save(Ledger.EMPTY);
      assertThat(Lagdrill.run("audit", run).exits(5).err()).contains("has only 0 of the 2,000");
    }
  }

  @Test
  void theReceiptsOfFormatOneAreAuditedAsTheyAreAndUpgradedOnResume() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 2k/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups: {own: {max_rate: 500/s, sink: {mode: sql, setup: create table t (n bigint), statement: 'insert into t values (:offset)'}}}
            phases: [{backlog: {until: 3k, timeout: 2m}}, {recovery: {budget: 2m}}]
            """);
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.awaitMore("own", GroupTally.Counter.DRAINED, 1);
      running.ctl("abort");
      running.ends(3);
      TestSql.execute("alter table " + running.run.names().table("own") + " drop column unchanged");
      Path journal = running.run.path().resolve("journal.jsonl");
      Files.writeString(
          journal, Files.readString(journal).replaceFirst("\"format\":2", "\"format\":1"));

      assertThat(Lagdrill.run("audit", running.run.path()).exits(0).out())
          .contains("not known how many of the statements");
      running.resume();
      running.ends(4);
      assertThat(running.run.storedAll("own").stored()).isEqualTo(3000);
    }
  }
}

package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.OrderSource;
import io.lagdrill.testing.TestFiles;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import io.lagdrill.testing.TestTopics;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MirrorIT {
  @TempDir Path dir;

  private Path drill(OrderSource source, String share, String yaml) throws IOException {
    return Lagdrill.drill(
        dir,
        """
        mirror: {bootstrap: '%s', share: %s, keep_fields: [status, version]}
        workload: {topics: {orders: {mirror: %s}}}
        groups:
          g:
            consumers: 2
            sink:
              mode: sql
              setup: CREATE TABLE orders (id int PRIMARY KEY, customer int, version int, card bigint, key text)
              statement: INSERT INTO orders VALUES (:order_id, :customer, :version, :card, :key)
        """
                .formatted(TestServers.shared().bootstrap(), share, source.topic)
            + yaml);
  }

  private static void flow(OrderSource source, int perSecond, long atLeast) {
    source.flow(perSecond);
    Eventually.holds(() -> assertThat(source.sent.get()).isGreaterThan(atLeast));
  }

  private static void assertNoGroupReads(OrderSource source) {
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      for (String group : TestTopics.groups()) {
        assertThat(
                KafkaAccess.await(
                        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(),
                        "read offsets")
                    .keySet())
            .noneMatch(partition -> partition.topic().equals(source.topic));
      }
    }
  }

  private RunNames names() {
    return new RunDirectory(dir.resolve("run")).read().header().names();
  }

  /** Returns the rate at which some records were written between two seconds after the first. */
  private static double rate(
      List<ConsumerRecord<String, String>> records, int fromSecond, int toSecond) {
    long first = records.stream().mapToLong(ConsumerRecord::timestamp).min().orElseThrow();
    return (double)
            records.stream()
                .filter(record ->
                    record.timestamp() >= first + 1000L * fromSecond
                        && record.timestamp() < first + 1000L * toSecond)
                .count()
        / (toSecond - fromSecond);
  }

  @Test
  void workersCopyWholeHistoriesAlikeAndLeaveTheSourceUntouched() throws Exception {
    try (OrderSource source = new OrderSource(2000)) {
      flow(source, 4000, 12_000);
      List<String> groups = TestTopics.groups();
      Path drill = drill(source, "20%", "workers: 2\nphases: [{steady: {for: 7s}}]\n");
      try (Lagdrill.Running one = Lagdrill.start("worker", drill, "--name", "one");
          Lagdrill.Running two = Lagdrill.start("worker", drill, "--name", "two")) {
        Lagdrill.Result result =
            Lagdrill.run("run", drill, "--yes", "--keep", "--out", dir.resolve("run")).exits(0);
        assertThat(result.err())
            .containsPattern(
                "copies 20% of " + source.topic + ".* reads all of it, (3\\.|4)[\\d.]*k/s");
        assertThat(result.out()).contains("the audit is clean");
        assertThat(one.finish().exits(0).err() + two.finish().exits(0).err())
            .doesNotContain("it sent 0 messages");
      }
      assertNoGroupReads(source);
      List<ConsumerRecord<String, String>> copies =
          TestTopics.read(names().topic("orders"), "read_committed");
      assertThat(rate(copies, 1, 6)).isBetween(680.0, 920.0);
      assertThat(copies).map(OrderSource::allOf).noneMatch(OrderSource.PRIVATE.asPredicate());
      assertThat(TestFiles.allText(dir)).doesNotContainPattern(OrderSource.PRIVATE);
      String table = names().schema() + ".orders";
      assertThat(TestSql.number("SELECT count(*) FROM " + table + " WHERE key = customer::text"))
          .isEqualTo(copies.size());
      // A customer's versions have no gap, and both workers mask a header alike.
      assertThat(
              TestSql.number(
                  "SELECT count(*) FROM (SELECT 1 FROM %s GROUP BY customer HAVING max(version) - min(version) + 1 <> count(*) OR count(DISTINCT card) > 1) AS broken"
                      .formatted(table)))
          .isZero();
      assertThat(
              copies.stream()
                  .map(copy ->
                      new String(
                          copy.headers().lastHeader("event-type").value(), StandardCharsets.UTF_8))
                  .distinct())
          .hasSize(1);
      Lagdrill.run("clean", dir.resolve("run")).exits(0);
      Eventually.holds(() -> assertThat(TestTopics.groups()).isSubsetOf(groups));
    }
  }

  @Test
  void copiesRepeatAboveNormalTrafficAndAQuietSourceIsShortfall() throws Exception {
    try (OrderSource source = new OrderSource(2000)) {
      flow(source, 500, 1000);
      Path drill =
          drill(
              source,
              "100%",
              "phases: [{steady: {name: triple, rate: 300%, for: 4s}}, {steady: {name: quiet, for:"
                  + " 6s}}]\n");
      try (Lagdrill.Running running =
          Lagdrill.start("run", drill, "--yes", "--keep", "--out", dir.resolve("run"))) {
        running
            .awaitOutput(
                "leaves these field names as they are: at, card, customer, header:event-type")
            .awaitOutput("quiet begins");
        source.goQuiet();
        source.sendValue("private, and not JSON");
        source.sendValue("{\"status\": \"\\ud800 private\"}");
        Lagdrill.Result result = running.finish().exits(4);
        assertThat(result.out().replaceAll("\\s+", " ")).contains("quiet", "was never sent");
        assertThat(
                result
                    .err()
                    .lines()
                    .filter(line -> line.contains("leaves out messages that it cannot mask")))
            .hasSize(2)
            .anyMatch(line -> line.endsWith("the value is not JSON"))
            .anyMatch(line -> line.contains("lone surrogate"));
      }
      List<ConsumerRecord<String, String>> copies =
          TestTopics.read(names().topic("orders"), "read_committed");
      assertThat(rate(copies, 1, 3)).isBetween(1200.0, 1800.0);
      assertThat(copies).map(OrderSource::allOf).noneMatch(OrderSource.PRIVATE.asPredicate());
      assertThat(TestSql.number("SELECT count(*) FROM " + names().schema() + ".orders"))
          .isEqualTo(copies.size());
      Lagdrill.run("clean", dir.resolve("run")).exits(0);
    }
  }

  @Test
  void aSourceThatCannotBeMirroredIsRefused() throws Exception {
    try (OrderSource source = new OrderSource(50)) {
      Path drill = drill(source, "1%", "phases: [{steady: {for: 1s}}]\n");
      Function<String, String> refusal =
          set -> Lagdrill.run("plan", drill, "--set", set).exits(2).err().strip();
      assertThat(refusal.apply("name=empty")).endsWith("holds no message with a value to sample");
      source.send(100);
      source.flush();
      assertThat(refusal.apply("mirror.keep_fields=[state]"))
          .hasLineCount(1)
          .contains("did you mean \"status\"");
      assertThat(refusal.apply("groups.g.sink.statement=SELECT :custmer"))
          .hasLineCount(1)
          .contains("did you mean \"customer\"");
      assertThat(refusal.apply("mirror.bootstrap=127.0.0.1:" + Daemon.freePort()))
          .hasLineCount(1)
          .startsWith("cannot mirror " + source.topic);
      Path own =
          Files.writeString(
              dir.resolve("own.yaml"),
              Files.readString(drill).replace("{orders: {", "{" + source.topic.substring(1) + ": {")
                  + "topic_prefix: o\n");
      assertThat(Lagdrill.run("plan", own).exits(2).err())
          .hasLineCount(1)
          .contains("it is one of this drill's own topics");
      source.send(2000);
      source.flush();
      assertThat(refusal.apply("mirror.share=0.1%")).hasLineCount(1).contains("so few keys");
      IntStream.range(0, 500).forEach(_ -> source.sendValue("private text"));
      source.flush();
      assertThat(refusal.apply("name=text"))
          .hasLineCount(1)
          .contains("cannot be masked, because the value is not JSON");
    }
  }

  @Test
  @Tag("slow")
  void onePercentOfFiftyThousandASecondIsWithinATenthOfItsShare() throws Exception {
    try (OrderSource source = new OrderSource(20_000)) {
      flow(source, 50_000, 500_000);
      Lagdrill.run(
              "run",
              drill(source, "1%", "phases: [{steady: {for: 30s}}]\n"),
              "--yes",
              "--keep",
              "--out",
              dir.resolve("run"))
          .exits(0);
      assertNoGroupReads(source);
      double rate = rate(TestTopics.read(names().topic("orders"), "read_committed"), 1, 29);
      System.out.printf("the mirror copied %.0f a second%n", rate);
      assertThat(rate).isBetween(450.0, 550.0);
      Lagdrill.run("clean", dir.resolve("run")).exits(0);
    }
  }
}

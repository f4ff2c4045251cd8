package io.lagdrill.runtime.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.TestTopics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnMessagesIT {
  private static final String DRILL =
      """
      workload:
        rate: 1k/s
        transactions: {size: 50, abort: 30%%}
        topics:
          orders:
            partitions: 3
            keys: {count: 20, zipf: 1}
            template: '{"n": {{sequence}}, "who": "{{key}}", "pad": "{{padding}}"}'
      groups:
        strict: {consumers: 2}
        lax: {sink: {mode: copy}, consumer: {isolation.level: read_uncommitted}}
      phases:
        - backlog: {for: %s}
        - recovery: {budget: 2m}
      """;

  @TempDir Path dir;

  @Test
  void abortedTransactionsLeaveNoLagAndNoLossAndEachKeyKeepsItsOrder() throws IOException {
    Path run = dir.resolve("run");
    Lagdrill.run("run", Lagdrill.drill(dir, DRILL.formatted("3s")), "--out", run, "--yes", "--keep")
        .exits(0);
    JsonNode report = Lagdrill.report(run);
    String topic = report.at("/topics/orders/name").asText();
    List<ConsumerRecord<String, String>> committed = TestTopics.read(topic, "read_committed");
    int all = TestTopics.read(topic, "read_uncommitted").size();
    Lagdrill.run("clean", run).exits(0);

    assertThat(all).isGreaterThan(committed.size());
    assertThat(report.at("/groups/strict/audit/acknowledged").asInt()).isEqualTo(committed.size());
    assertThat(report.at("/groups/strict/audit/stored").asInt()).isEqualTo(committed.size());
    assertThat(
            report.at("/groups/lax/audit/stored").asInt()
                + report.at("/groups/lax/audit/pending").asInt())
        .isGreaterThan(committed.size());
    Map<String, Long> last = new HashMap<>();
    for (ConsumerRecord<String, String> record : committed) {
      assertThat(record.partition())
          .isEqualTo(Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8))) % 3);
      long number = new ObjectMapper().readTree(record.value()).get("n").asLong();
      // One of the two producers sends the even numbers, and the other the odd ones.
      String stream = record.key() + " " + number % 2;
      assertThat(number).isGreaterThan(last.getOrDefault(stream, -1L));
      last.put(stream, number);
    }
  }

  @Test
  @Tag("slow")
  void aTransactionThatAKillLeavesOpenHidesNoCommittedMessage() throws Exception {
    Path run = dir.resolve("run");
    String lingering = DRILL.formatted("10s").replace("size: 50,", "size: 700, interval: 2s,");
    try (Lagdrill.Running killed =
        Lagdrill.spawn("run", Lagdrill.drill(dir, lingering), "--out", run, "--yes")) {
      killed.await(
          "commits",
          () ->
              new RunDirectory(run)
                      .readLedger().streams().stream()
                          .mapToLong(entry -> entry.acknowledged().size())
                          .sum()
                  > 3000);
    }
    Lagdrill.run("audit", run).exits(0);
    // The resume may or may not invalidate the recovery time, but no message may be lost.
    assertThat(Lagdrill.run("resume", run, "--keep").exit()).isIn(0, 4);
    JsonNode audit = Lagdrill.report(run).at("/groups/strict/audit");
    Lagdrill.run("clean", run).exits(0);
    assertThat(audit.get("stored").asLong())
        .isGreaterThanOrEqualTo(audit.get("acknowledged").asLong())
        .isGreaterThan(3000);
    assertThat(audit.get("pending").asLong()).isZero();
  }
}

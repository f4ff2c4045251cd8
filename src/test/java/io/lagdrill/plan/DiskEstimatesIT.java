package io.lagdrill.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares the disk use that {@code plan} estimates with what the servers hold after the run. */
class DiskEstimatesIT {
  @TempDir Path dir;

  @Test
  void plainValuesInAMixOfSizes() throws Exception {
    assertEstimateMatches(
        "5k/s",
        "12k",
        "sizes: {200B: 70%, 2KB: 25%, 20KB: 5%}, producer: {compression.type: lz4}",
        "{}",
        "{}");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          max   | 200k | sizes: 100B                                             | {}                   | {mode: copy}
          20k/s | 100k | sizes: 100B, producer: {compression.type: zstd}         | {}                   | {}
          1k/s  | 10k  | sizes: 100B, producer: {compression.type: lz4}          | {keys: {count: 1M}}  | {mode: row}
          5k/s  | 20k  | compressibility: 10, producer: {compression.type: gzip} | {}                   | {payload: digest}
          500/s | 2k   | sizes: {1KB: 10%, 10KB: 70%, 100KB: 20%}, producer: {compression.type: snappy} | {} | {mode: copy}
          5k/s  | 30k  | sizes: 300B, transactions: {size: 100, abort: 25%}      | {keys: {count: 1k}}  | {}
          5k/s  | 30k  | producer: {compression.type: zstd} | {template: '{"id": {{uuid}}, "at": {{time}}, "note": {{text 100..300}}}'} | {}
          """)
  void otherMessagesCodecsAndSinks(
      String rate, String until, String workload, String topic, String sink) throws Exception {
    assertEstimateMatches(rate, until, workload, topic, sink);
  }

  private void assertEstimateMatches(
      String rate, String until, String workload, String topic, String sink) throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 1k/s, %s, topics: {orders: %s}}
            groups: {g: {consumers: 2, sink: %s}}
            phases:
              - backlog: {rate: %s, until: %s, timeout: 2m}
              - recovery: {budget: 2m}
            """
                .formatted(workload, topic, sink, rate, until));
    JsonNode plan =
        new ObjectMapper().readTree(Lagdrill.run("plan", drill, "--json").exits(0).out());
    Path run = dir.resolve("run");
    Lagdrill.run("run", drill, "--out", run, "--yes", "--keep").exits(0);
    RunNames names = new RunDirectory(run).read().header().names();
    long kafka = inKafka(names.topic("orders"));
    long postgres = inPostgres(names.table("g"));
    Lagdrill.run("clean", run).exits(0);

    System.out.printf(
        "planned over used: Kafka %.2f, Postgres %.2f (%s)%n",
        plan.at("/kafka/disk_bytes").asDouble() / kafka,
        plan.at("/postgres/disk_bytes").asDouble() / postgres,
        workload);
    assertThat(plan.at("/kafka/disk_bytes").asLong())
        .as("Kafka")
        .isCloseTo(kafka, withinPercentage(20));
    assertThat(plan.at("/postgres/disk_bytes").asLong())
        .as("Postgres")
        .isCloseTo(postgres, withinPercentage(20));
  }

  private static long inKafka(String topic) {
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      List<Integer> brokers =
          KafkaAccess.await(admin.describeCluster().nodes(), "list").stream()
              .map(Node::id)
              .toList();
      return KafkaAccess.await(admin.describeLogDirs(brokers).allDescriptions(), "describe")
          .values()
          .stream()
          .flatMap(dirs -> dirs.values().stream())
          .flatMap(logs -> logs.replicaInfos().entrySet().stream())
          .filter(replica -> replica.getKey().topic().equals(topic))
          .mapToLong(replica -> replica.getValue().size())
          .sum();
    }
  }

  private static long inPostgres(String table) throws SQLException {
    try (Connection connection = TestServers.shared().servers().postgres().connect();
        Statement statement = connection.createStatement();
        ResultSet size = statement.executeQuery("SELECT pg_total_relation_size('" + table + "')")) {
      size.next();
      return size.getLong(1);
    }
  }
}

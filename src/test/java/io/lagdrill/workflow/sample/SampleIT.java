package io.lagdrill.workflow.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.message.SampleFile;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.testing.OrderSource;
import io.lagdrill.testing.TestFiles;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import io.lagdrill.testing.TestTopics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SampleIT {
  @TempDir Path dir;

  private final String json = "source-" + UUID.randomUUID();
  private final String binary = json + "-binary";
  private final Set<String> data = new HashSet<>();

  private String note(Object value) {
    data.add(value.toString());
    return value.toString();
  }

  private void fill(KafkaAccess kafka, Admin admin) throws Exception {
    TestTopics.create(admin, new NewTopic(json, 4, (short) 1), new NewTopic(binary, 1, (short) 1));
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(kafka.settings(), new StringSerializer(), new StringSerializer())) {
      for (int i = 0; i < 1000; i++) {
        String value =
            i == 7
                ? null
                : "{\"mail\":\"%s\",\"card\":%s,\"country\":\"Freedonia\",\"by\":{\"%s\":[%s]}}"
                    .formatted(
                        note("person" + i + "@example.org"),
                        note(4_111_111_111_110_000L + i),
                        note("holder" + i % 50),
                        note((70_000 + i) + ".25"));
        ProducerRecord<String, String> record =
            new ProducerRecord<>(
                json, note(i % 5 < 2 ? "biggest-customer" : "customer-" + i), value);
        record.headers().add("trace-header", note("trace-" + i).getBytes(UTF_8));
        sent.add(producer.send(record));
        sent.add(
            producer.send(
                new ProducerRecord<>(
                    binary, "\0\1" + note("binary-secret") + "x".repeat(i % 2 * 900))));
      }
    }
    for (Future<RecordMetadata> each : sent) {
      each.get();
    }
  }

  private Lagdrill.Result sample(String out, String... more) {
    return Lagdrill.run(
        Stream.concat(
                Stream.of(
                    "sample",
                    "--bootstrap",
                    TestServers.shared().bootstrap(),
                    "--out",
                    dir.resolve(out)),
                Stream.of(more))
            .toArray());
  }

  @Test
  void itWritesAWorkloadThatHoldsNothingOfTheSource() throws Exception {
    KafkaAccess kafka = TestServers.shared().servers().kafka();
    try (Admin admin = kafka.admin()) {
      fill(kafka, admin);
      List<String> groups = TestTopics.groups();
      Lagdrill.Result result =
          sample("masked", "--topic", json, "--topic", binary, "--keep-field", "country").exits(0);
      sample("raw", "--topic", binary, "--raw", "--messages", "10").exits(0);
      assertThat(sample("typo", "--topic", json, "--keep-field", "contry").exits(2).err())
          .contains("did you mean \"country\"");
      assertThat(sample("typo", "--topic", json + "x").exits(2).err()).contains("unknown topic");
      assertThat(TestTopics.groups()).isSubsetOf(groups);
      assertThat(TestTopics.names()).doesNotContain(json + "x");
      KafkaAccess.await(admin.deleteTopics(List.of(json, binary)).all(), "delete");

      assertThat(dir.resolve("typo")).doesNotExist();
      assertThat(dir.resolve("masked").toFile().list())
          .containsExactlyInAnyOrder("drill.yaml", json + ".samples");
      String samples = Files.readString(dir.resolve("masked").resolve(json + ".samples"));
      assertThat(samples.lines())
          .hasSize(999)
          .allMatch(line -> line.contains("\t{\"mail\":") && line.contains("Freedonia"));
      assertThat(
              samples
                  + Files.readString(dir.resolve("masked/drill.yaml"))
                  + result.out()
                  + result.err())
          .doesNotContain(data);
    }
    Workload workload =
        DrillLoader.load(dir.resolve("masked/drill.yaml"), DrillOverrides.NONE, Map.of())
            .drill()
            .workload();
    assertThat(workload.topic(json).partitions()).isEqualTo(4);
    assertThat(workload.topic(json).keys().hot().value()).isEqualTo(0.4);
    assertThat(workload.topic(binary).keys()).isNull();
    assertThat(workload.sizesOf(binary).meanBytes()).isCloseTo(465, within(1.0));
    assertThat(SampleFile.read(dir.resolve("raw").resolve(binary + ".samples")))
        .hasSize(10)
        .allMatch(sample -> new String(sample.value(), UTF_8).startsWith("\0\1binary-secret"));
  }

  @Test
  void sampledOrdersFillATableWithItsConstraints() throws Exception {
    fillTable(30_000);
  }

  @Test
  @Tag("slow")
  void sampledOrdersFillAMillionRows() throws Exception {
    fillTable(1_000_000);
  }

  private void fillTable(int rows) throws Exception {
    try (OrderSource source = new OrderSource(500)) {
      source.send(5000);
      source.flush();
      assertThat(sample("first", "--topic", source.topic).exits(0).out())
          .contains("--keep-field 'status,header:event-type'");
      sample(
              "sampled",
              "--topic",
              source.topic,
              "--keep-field",
              "status,header:event-type",
              "--range",
              "customer=1..500",
              "--range",
              "product_id=1..200")
          .exits(0);
    }
    Path drill = dir.resolve("sampled/drill.yaml");
    Files.writeString(
        drill,
        Files.readString(drill)
            .replace(
                "sink: {mode: batch, batch: 200}",
                """
                sink:
                      mode: sql
                      setup: |
                        CREATE TYPE status AS ENUM ('OPEN', 'PAID');
                        CREATE TABLE customers AS SELECT generate_series(1, 500) AS id, 0 AS orders;
                        CREATE TABLE products AS SELECT generate_series(1, 200) AS id;
                        ALTER TABLE customers ADD PRIMARY KEY (id);
                        ALTER TABLE products ADD PRIMARY KEY (id);
                        CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, product int REFERENCES products, status status, at bigint)
                      statement: |
                        WITH counted AS (UPDATE customers SET orders = orders + 1 WHERE id = :customer)
                        INSERT INTO orders VALUES (:order_id, :customer, :product_id, :status, :at)\
                """));
    Path run = dir.resolve("run");
    long start = System.currentTimeMillis();
    Lagdrill.run(
            "run",
            drill,
            "--yes",
            "--keep",
            "--out",
            run,
            "--set",
            "kafka.bootstrap=" + TestServers.shared().bootstrap(),
            "--set",
            "postgres.url=" + TestServers.shared().postgresUrl(),
            "--set",
            "phases.backlog.until=" + rows,
            "--set",
            "phases.backlog.rate=50k/s",
            "--set",
            "expect=[rejected == 0, max(db.deadlocks) == 0, breaker.opens == 0]")
        .exits(0);
    StoredRun stored = new RunDirectory(run).read();
    RunNames names = stored.header().names();
    String topic = stored.drill().workload().topicNames().getFirst();
    assertThat(stored.drill().workload().topic(topic).config())
        .containsEntry("retention.ms", "14400000");
    assertThat(
            TestSql.number(
                "SELECT count(DISTINCT id) FROM %s.orders WHERE at > %d"
                    .formatted(names.schema(), start - 60_000)))
        .isEqualTo(rows);
    assertThat(
            TestSql.number(
                "SELECT count(DISTINCT customer) FROM %s.orders".formatted(names.schema())))
        .isBetween(450L, 500L);
    assertThat(TestTopics.read(names.topic(topic), "read_committed"))
        .hasSize(rows)
        .map(OrderSource::allOf)
        .allMatch(text ->
            text.contains("event-type=created") && !OrderSource.PRIVATE.matcher(text).find());
    assertThat(TestFiles.allText(dir)).doesNotContainPattern(OrderSource.PRIVATE);
    Lagdrill.run("clean", run, "--set", "postgres.url=" + TestServers.shared().postgresUrl())
        .exits(0);
  }
}

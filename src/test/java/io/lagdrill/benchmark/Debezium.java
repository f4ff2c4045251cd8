package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** The Debezium JDBC sink, in one Kafka Connect worker that stays up, and so stays warm. */
final class Debezium implements AutoCloseable {
  private final BenchmarkServers bench;
  private final HttpClient http = HttpClient.newHttpClient();
  private Process worker;
  private URI connectors;

  Debezium(BenchmarkServers bench) {
    this.bench = bench;
  }

  /** A whole drain that is not counted. */
  void warmUp(String topic, long messages) throws Exception {
    if (worker == null) {
      startWorker();
    }
    drain(topic, messages);
  }

  private void startWorker() throws Exception {
    String listener = "http://127.0.0.1:" + Daemon.freePort();
    connectors = URI.create(listener + "/connectors/");
    Path settings =
        Files.writeString(
            BenchmarkServers.DIR.resolve("connect.properties"),
            """
            bootstrap.servers=%s
            listeners=%s
            offset.storage.file.filename=%s
            key.converter=org.apache.kafka.connect.converters.ByteArrayConverter
            value.converter=org.apache.kafka.connect.converters.ByteArrayConverter
            header.converter=org.apache.kafka.connect.converters.ByteArrayConverter
            offset.flush.interval.ms=1000
            consumer.max.poll.records=5000
            consumer.receive.buffer.bytes=-1
            """
                .formatted(
                    bench.bootstrap, listener, BenchmarkServers.DIR.resolve("connect.offsets")));
    worker =
        BenchmarkServers.java(
            Files.readString(Path.of("target/peers.classpath")),
            "org.apache.kafka.connect.cli.ConnectStandalone",
            settings.toString());
    Eventually.holds(() -> send(HttpRequest.newBuilder(connectors)));
  }

  Speed drain(String topic, long messages) throws Exception {
    String table = bench.freshTable(false);
    String name = UUID.randomUUID().toString();
    Properties config = new Properties();
    config.load(
        new StringReader(
            """
            connector.class=io.debezium.connector.jdbc.JdbcSinkConnector
            tasks.max=3
            topics=%s
            connection.url=%s&reWriteBatchedInserts=true
            connection.username=lagdrill
            connection.password=%s
            collection.name.format=%s
            insert.mode=insert
            batch.size=5000
            transforms=hoist,place
            transforms.hoist.type=org.apache.kafka.connect.transforms.HoistField$Value
            transforms.hoist.field=value
            transforms.place.type=org.apache.kafka.connect.transforms.InsertField$Value
            transforms.place.partition.field=partition
            transforms.place.offset.field=kafka_offset
            """
                .formatted(
                    topic,
                    bench.jdbcUrl(),
                    bench.jdbcUrl().replaceFirst(".*password=", ""),
                    table)));
    bench.settle(topic);
    send(
        HttpRequest.newBuilder(connectors.resolve(name + "/config"))
            .header("Content-Type", "application/json")
            .PUT(
                HttpRequest.BodyPublishers.ofString(
                    new ObjectMapper().writeValueAsString(config))));
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(10);
    Speed speed =
        Speed.of(
            messages,
            List.of(worker),
            () -> bench.size(table),
            () -> System.nanoTime() > deadline || bench.committed("connect-" + name) == messages);
    send(HttpRequest.newBuilder(connectors.resolve(name)).DELETE());
    assertThat(bench.number("SELECT count(*) FROM " + table)).isGreaterThanOrEqualTo(messages);
    bench.execute("DROP TABLE " + table);
    return speed;
  }

  private void send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isLessThan(300);
  }

  @Override
  public void close() {
    if (worker != null) {
      worker.destroyForcibly().onExit().join();
    }
  }
}

package io.lagdrill.runtime.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.Servers;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.Monitoring;
import io.lagdrill.testing.TestProbes;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class BrokerSignalsIT {
  private static final Servers SHARED = TestServers.shared().servers();
  private static final Servers KAFKA_ONLY = new Servers(SHARED.kafka(), null, SHARED.sandboxDir());

  @TempDir Path dir;

  /** Keeps the disk under the temporary directory busy until the signal shows it. */
  private void showsDiskLoad(TestProbes... allProbes) throws Exception {
    try (AutoCloseable load = Monitoring.diskLoad(dir)) {
      for (TestProbes probes : allProbes) {
        probes.awaitBetween("broker.io_util", 0.2, 1);
        probes.awaitBetween("broker.io_await", 1e-6, 10);
      }
    }
  }

  @Test
  void theExporterPrometheusAndProcAgreeAndAStoppedExporterBlindsBoth() throws Exception {
    assumeTrue(SHARED.sandboxDir() != null, "the broker is not on this machine's own disk");
    assumeTrue(
        !Files.getFileStore(dir).type().equals("tmpfs"), "the temporary directory is on no disk");
    int exporterPort = Daemon.freePort();
    int port = Daemon.freePort();
    String throughPrometheus =
        """
        metrics:
          prometheus: {url: 'http://127.0.0.1:%d/', selector: 'job="kafka"', user: sre, password: %s, max_age: 4s}
          signals:
            scraped: {promql: 'up{job="kafka"} * 7'}
            broken: {promql: 'up{'}
        guards: [{when: broken > 1, then: warn}]
        """;
    try (Daemon exporter = Monitoring.exporter(dir, exporterPort);
        Daemon prometheus =
            Monitoring.prometheus(dir, port, exporterPort, "localhost:" + exporterPort)) {
      String unselected =
          "metrics: {prometheus: {url: 'http://127.0.0.1:%d', user: sre, password: %s}}"
              .formatted(port, Monitoring.PASSWORD);
      Eventually.holds(() ->
          assertThat(new TestProbes(KAFKA_ONLY, unselected).problems())
              .singleElement()
              .asString()
              .contains("it scrapes 2 hosts"));
      String sections = throughPrometheus.formatted(port, Monitoring.PASSWORD);
      Eventually.holds(() ->
          assertThat(new TestProbes(KAFKA_ONLY, sections).problems())
              .singleElement()
              .asString()
              .contains("parse error"));
      assertThat(
              new TestProbes(KAFKA_ONLY, throughPrometheus.formatted(port, "wrong-pw")).problems())
          .hasSize(2)
          .allMatch(problem -> problem.contains("HTTP 401") && !problem.contains("wrong-pw"));
      try (TestProbes proc = new TestProbes(KAFKA_ONLY, "");
          TestProbes direct =
              new TestProbes(
                  KAFKA_ONLY,
                  "metrics: {max_age: 4s, node_exporters: ['127.0.0.1:" + exporterPort + "']}");
          TestProbes indirect = new TestProbes(KAFKA_ONLY, sections)) {
        List<String> ofBrokers =
            Arrays.stream(Signal.values())
                .map(Signal::key)
                .filter(key -> key.startsWith("broker."))
                .toList();
        for (TestProbes probes : List.of(proc, direct, indirect)) {
          Eventually.holds(
              () -> assertThat(probes.poller().readings().keySet()).containsAll(ofBrokers));
          double memory = proc.poller().readings().get("broker.memory").value();
          probes.awaitBetween("broker.memory", memory - 0.1, memory + 0.1);
        }
        indirect.awaitBetween("scraped", 7, 7);
        showsDiskLoad(proc, direct, indirect);

        exporter.close();
        for (TestProbes probes : List.of(direct, indirect)) {
          Eventually.holds(() ->
              assertThat(probes.poller().blindSignals())
                  .contains("broker.io_util", "broker.cpu")
                  .doesNotContain("broker.disk_used"));
        }
        assertThat(direct.poller().lastError("broker.cpu").orElseThrow())
            .contains("cannot connect");
      }
    }
  }

  @Test
  void oneExporterMissingLeavesTheHostsWithoutASource() throws IOException {
    int port = Daemon.freePort();
    int closed = Daemon.freePort();
    try (Daemon exporter = Monitoring.exporter(dir, port);
        TestProbes probes =
            new TestProbes(
                KAFKA_ONLY,
                "metrics: {node_exporters: ['127.0.0.1:%d', 'http://me:hunter@127.0.0.1:%d']}"
                    .formatted(port, closed))) {
      assertThat(probes.problems())
          .containsExactly(
              "node_exporter at 127.0.0.1:" + closed + ": cannot connect; check the host and port");
      assertThat(probes.poller().signals()).doesNotContain("broker.cpu").contains("broker.offline");
    }
  }

  @Test
  void thisMachineNeverStandsInForARealBroker() {
    try (TestProbes probes =
        new TestProbes(KAFKA_ONLY, "kafka: {bootstrap: '" + SHARED.kafka().bootstrap() + "'}")) {
      assertThat(probes.poller().signals())
          .doesNotContain("broker.cpu", "broker.io_util")
          .contains("broker.disk_used");
    }
  }

  @Test
  void theBrokersTellWhatTheRunHasWrittenAndHowItsTopicsAreSet() throws Exception {
    try (TestProbes probes = new TestProbes(SHARED, "");
        Admin admin = SHARED.kafka().admin();
        KafkaProducer<byte[], byte[]> producer =
            new KafkaProducer<>(
                SHARED.kafka().settings(), new ByteArraySerializer(), new ByteArraySerializer())) {
      String topic = probes.names.topic("orders");
      admin
          .createTopics(
              List.of(new NewTopic(topic, 3, (short) 1).configs(Map.of("retention.ms", "60000"))))
          .all()
          .get();
      for (int i = 0; i < 10; i++) {
        producer.send(new ProducerRecord<>(topic, new byte[100_000])).get();
      }
      EnvironmentInfo environment = EnvironmentProbe.read(probes.drill, SHARED, probes.names);
      assertThat(environment.kafka().topics())
          .isEqualTo(
              Map.of(
                  "orders",
                  new EnvironmentInfo.TopicFacts(
                      1, List.of(1, 1, 1), 60_000L, null, Duration.ofDays(7).toMillis())));
      assertThat(environment.postgres().durable()).isTrue();
      assertThat(environment.client().besideServers()).isTrue();
      probes.awaitBetween("gauge.kafka_written", 1_000_000, 1_010_000);
      admin.deleteTopics(List.of(topic)).all().get();
    }
  }

  @Test
  void anEndpointsResponseTimeIsASignalUntilItFails() throws IOException {
    AtomicInteger status = new AtomicInteger(200);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/pay",
        exchange -> {
          LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
          boolean known =
              "Basic bWU6cEBzcw==".equals(exchange.getRequestHeaders().getFirst("Authorization"))
                  && "key=k1".equals(exchange.getRequestURI().getQuery());
          exchange.sendResponseHeaders(known ? status.get() : 401, -1);
          exchange.close();
        });
    server.start();
    String url = "http://me:p%40ss@127.0.0.1:" + server.getAddress().getPort() + "/pay?key=k1";
    try (TestProbes probes =
        new TestProbes(
            KAFKA_ONLY, "metrics: {signals: {checkout: {http: '" + url + "', max_age: 2s}}}")) {
      probes.awaitBetween("checkout", 0.29, 2);
      assertThat(probes.poller().origins().get("checkout")).doesNotContain("k1", "me:");
      status.set(503);
      Eventually.holds(() -> {
        assertThat(probes.poller().blindSignals()).contains("checkout");
        assertThat(probes.poller().lastError("checkout").orElse("")).endsWith("HTTP 503");
      });
    } finally {
      server.stop(0);
    }
  }
}

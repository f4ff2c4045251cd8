package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.FieldKind;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.message.SampleFile;
import io.lagdrill.drill.schema.SchemaFiles;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.infra.http.HttpEndpoint;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.registry.SchemaRegistry;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.Certificate;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.TestFiles;
import io.lagdrill.testing.TestRegistry;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import io.lagdrill.testing.TestTopics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryIT {
  private static final Path AVRO = TestRegistry.SCHEMAS.resolve("order.avsc");
  private static final Path PROTO = TestRegistry.SCHEMAS.resolve("order.proto");
  private static final String PHASES =
      "phases: [{backlog: {rate: 4k/s, until: 2k}}, {recovery: {budget: 1m}}]\n";

  @TempDir Path dir;
  private final String prefix = "r" + UUID.randomUUID().toString().substring(0, 8) + ".";

  private Path drill(String registry, String yaml) throws IOException {
    return Files.writeString(
        Files.createTempFile(dir, "drill", ".yaml"),
        "name: test\nkafka: {bootstrap: '%s', registry: {%s}}\npostgres: {url: '%s'}\n%s"
            .formatted(
                TestServers.shared().bootstrap(),
                registry,
                TestServers.shared().postgresUrl(),
                yaml));
  }

  private Path drill(String yaml) throws IOException {
    return drill("url: '" + TestRegistry.url() + "'", yaml);
  }

  @Test
  void confluentsClientDecodesEveryMessageAndTheSinkBindsTheSameFields() throws Exception {
    List<String> before = TestRegistry.client().subjects();
    Path drill =
        drill(
            """
            workload:
              rate: 1k/s
              topics:
                avro:
                  schema: %s
                  template: '{"order_id": "{{uuid}}", "customer": {{key}}, "status": "{{choice PAID=9, OPEN=1}}", "total": {{number 1.00..500.00}}, "placed_at": "{{time}}", "lines": [{"product_id": {{sequence}}}]}'
                  keys: {count: 200, zipf: 1, format: number}
                  headers: {event-type: "{{choice created, updated}}", event-id: "{{id}}"}
                  id: order_id
                madeup: {schema: %1$s, id: order_id}
                proto: {schema: %s, message: shop.Order, id: order_id, key_field: order_id}
            groups:
              g:
                sink:
                  mode: sql
                  setup: CREATE TABLE orders (id uuid PRIMARY KEY, customer int, status text, total numeric, at timestamptz NOT NULL, product bigint, whole jsonb)
                  statement: INSERT INTO orders VALUES (:order_id, :customer, :status, :total, :placed_at, :lines.0.product_id, :value)
            """
                    .formatted(AVRO, PROTO)
                + PHASES);
    Path run = dir.resolve("run");
    assertThat(Lagdrill.run("run", drill, "--yes", "--keep", "--out", run).exits(0).out())
        .contains("clean, 2,000 stored");
    RunNames names = new RunDirectory(run).read().header().names();

    List<JsonNode> templated = TestRegistry.read(names.topic("avro"));
    assertThat(templated)
        .allSatisfy(message -> {
          assertThat(message.get("key").asText()).isEqualTo(message.at("/value/customer").asText());
          assertThat(message.at("/headers/event-id")).isEqualTo(message.at("/value/order_id"));
          assertThat(message.at("/headers/event-type").asText()).isIn("created", "updated");
        });
    List<JsonNode> all =
        Stream.of(
                templated,
                TestRegistry.read(names.topic("madeup")),
                TestRegistry.read(
                    names.topic("proto"), TestRegistry.SCHEMAS, "order.proto", "shop.Order"))
            .flatMap(List::stream)
            .map(message -> message.get("value"))
            .toList();
    assertThat(all).hasSize(2000);
    assertThat(
            TestSql.number(
                "SELECT count(*) FROM %s.orders WHERE (id, customer, status, total, product) IN (VALUES %s)"
                    .formatted(
                        names.schema(),
                        all.stream()
                            .map(order ->
                                "('%s'::uuid, %s, '%s', %s, %s)"
                                    .formatted(
                                        order.get("order_id").asText(),
                                        order.get("customer"),
                                        order.get("status").asText(),
                                        order.get("total").asText(),
                                        order.at("/lines/0/product_id").asText()))
                            .collect(Collectors.joining(", ")))))
        .isEqualTo(2000);

    assertThat(TestRegistry.client().subjects()).hasSize(before.size() + 4);
    assertThat(Lagdrill.run("clean", run).exits(0).out()).contains("4 subjects");
    assertThat(TestRegistry.client().subjects()).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void anExistingSubjectIsWrittenInAndNeverChanged() throws Exception {
    String record =
        "{\"type\": \"record\", \"name\": \"A\", \"fields\": [{\"name\": \"n\", \"type\":"
            + " \"long\"}%s]}";
    SchemaRegistry.Registered theirs =
        TestRegistry.client()
            .register(
                prefix + "old-value",
                SchemaSource.Language.AVRO,
                record.formatted(
                    ", {\"name\": \"added\", \"type\": \"string\", \"default\": \"later\"}"),
                List.of());
    Path schema =
        Files.writeString(
            dir.resolve("a.avsc"),
            record.formatted(", {\"name\": \"mine\", \"type\": \"int\", \"default\": 0}"));
    Path drill =
        drill(
            "topic_prefix: %s\nworkload: {rate: 1k/s, topics: {old: {schema: %s, template: '{\"n\": 5}'}, new: {schema: %2$s}}}\ngroups: {g: {sink: {mode: none}}}\n"
                    .formatted(prefix, schema)
                + PHASES);

    assertThat(
            Lagdrill.run(
                    "plan",
                    Files.writeString(
                        dir.resolve("mine.yaml"),
                        Files.readString(drill).replace("5}", "5, \"mine\": 1}")))
                .exits(2)
                .out())
        .contains("do not fit the registry's " + prefix + "old-value", "field mine");
    Path run = dir.resolve("run");
    Lagdrill.run("run", drill, "--yes", "--keep", "--out", run).exits(0);
    assertThat(TestRegistry.read(prefix + "old"))
        .isNotEmpty()
        .allMatch(message -> message.at("/value/added").asText().equals("later"));
    Lagdrill.run("clean", run).exits(0);
    assertThat(TestRegistry.client().latest(prefix + "old-value")).hasValue(theirs);
    assertThat(TestRegistry.client().subjects()).doesNotContain(prefix + "new-value");
  }

  /** Puts TLS and a login in front of the real registry. The reader may not write. */
  private static HttpsServer gateway(Certificate certificate) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(certificate.store().toFile(), Certificate.PASSWORD.toCharArray()),
        Certificate.PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    String registry = TestRegistry.url();
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String login = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
            boolean reader = login.equals("Bearer reader-token-77");
            if (!login.equals(HttpEndpoint.basicAuth("drill:registry-pw-42"))
                && !(reader && exchange.getRequestMethod().equals("GET"))) {
              exchange.sendResponseHeaders(reader ? 403 : 401, -1);
              return;
            }
            HttpResponse<byte[]> answer =
                client
                    .sendAsync(
                        HttpRequest.newBuilder(URI.create(registry + exchange.getRequestURI()))
                            .header(
                                "Content-Type",
                                exchange.getRequestHeaders().getFirst("Content-Type"))
                            .method(
                                exchange.getRequestMethod(),
                                HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()))
                            .build(),
                        HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            exchange.sendResponseHeaders(answer.statusCode(), 0);
            exchange.getResponseBody().write(answer.body());
          }
        });
    server.start();
    return server;
  }

  @Test
  void aRegistryThatIsAwayOrRefusesGivesOneLineAndLeavesNothing() throws Exception {
    Certificate certificate = Certificate.create(dir);
    HttpsServer gateway = gateway(certificate);
    String url = "url: 'https://127.0.0.1:" + gateway.getAddress().getPort() + "'";
    String trusted = url + ", ca_file: " + certificate.pem();
    String yaml =
        "topic_prefix: %s\nworkload: {rate: 1k/s, topics: {t: {schema: %s}}}\ngroups: {g: {sink: {mode: none}}}\n"
                .formatted(prefix, AVRO)
            + PHASES;
    Path run = dir.resolve("run");
    try {
      Map<String, String> causes =
          Map.of(
              "url: 'http://127.0.0.1:" + Daemon.freePort() + "'",
              "cannot connect",
              url,
              "its certificate is not trusted",
              trusted + ", user: drill, password: wrong-pw-13",
              "HTTP 401",
              trusted + ", bearer: reader-token-77",
              "HTTP 403");
      for (Map.Entry<String, String> cause : causes.entrySet()) {
        String err =
            Lagdrill.run("run", drill(cause.getKey(), yaml), "--yes", "--out", run).exits(2).err();
        assertThat(err.lines().filter(line -> line.contains("registry")))
            .singleElement()
            .asString()
            .contains("the schema registry at 127.0.0.1", cause.getValue());
        assertThat(err).doesNotContain("wrong-pw-13", "reader-token-77");
        assertThat(run).doesNotExist();
        Eventually.holds(() -> assertThat(TestTopics.names()).doesNotContain(prefix + "t"));
      }
      Lagdrill.run(
              "run",
              drill(trusted + ", user: drill, password: registry-pw-42", yaml),
              "--yes",
              "--out",
              run)
          .exits(0);
      assertThat(TestFiles.allText(run)).doesNotContain("registry-pw-42");
      assertThat(TestRegistry.client().subjects()).doesNotContain(prefix + "t-value");
    } finally {
      gateway.stop(0);
    }
  }

  @Test
  void sampleReadsWhatConfluentsClientWrote() throws Exception {
    Path flat =
        Files.writeString(dir.resolve("flat.avsc"), SchemaFiles.parse(AVRO, null).source().text());
    Function<String, List<String>> orders =
        more ->
            IntStream.range(0, 300)
                .mapToObj(i ->
                    """
                    {"key": "%d", "headers": {"event-type": "created"}, "value": {"order_id": "%s", \
                    "customer": %1$d, "status": "PAID", "note": "private-%d", %s}}\
                    """
                        .formatted(81_000 + i % 40, UUID.randomUUID(), i, more))
                .toList();
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      TestTopics.create(
          admin,
          new NewTopic(prefix + "avro", 2, (short) 1),
          new NewTopic(prefix + "proto", 2, (short) 1));
      TestRegistry.write(
          prefix + "avro",
          orders.apply("\"total\": 12.5, \"placed_at\": " + System.currentTimeMillis()),
          flat);
      TestRegistry.write(
          prefix + "proto",
          orders.apply("\"card\": \"4111111111111111\", \"placed_at\": \"" + Instant.now() + "\""),
          TestRegistry.SCHEMAS,
          "order.proto",
          "shop.Order");
      List<String> subjects = TestRegistry.client().subjects();
      Path out = dir.resolve("sampled");
      Lagdrill.run(
              "sample",
              "--bootstrap",
              TestServers.shared().bootstrap(),
              "--registry",
              TestRegistry.url(),
              "--topic",
              prefix + "avro," + prefix + "proto",
              "--out",
              out)
          .exits(0);
      assertThat(
              Lagdrill.run(
                      "sample",
                      "--bootstrap",
                      TestServers.shared().bootstrap(),
                      "--topic",
                      prefix + "avro",
                      "--out",
                      dir.resolve("none"))
                  .exits(0)
                  .out()
                  .replaceAll("\\s+", " "))
          .contains("none, because the values start like those of a schema registry");
      KafkaAccess.await(
          admin.deleteTopics(List.of(prefix + "avro", prefix + "proto")).all(), "delete");

      assertThat(TestRegistry.client().subjects()).containsExactlyInAnyOrderElementsOf(subjects);
      assertThat(TestFiles.allText(out))
          .doesNotContain("private-", "4111111111111111", "created")
          .contains("\"PAID\"");
      Workload workload =
          DrillLoader.load(out.resolve("drill.yaml"), DrillOverrides.NONE, Map.of())
              .drill()
              .workload();
      assertThat(workload.topics().values())
          .hasSize(2)
          .allSatisfy(topic -> {
            assertThat(topic.id()).isEqualTo("order_id");
            assertThat(topic.keys().distinct()).isEqualTo(40);
            assertThat(topic.fields())
                .contains(
                    Map.entry("customer", FieldKind.KEY), Map.entry("placed_at", FieldKind.TIME));
            assertThat(SampleFile.read(topic.samples())).hasSize(300);
          });
    }
  }
}

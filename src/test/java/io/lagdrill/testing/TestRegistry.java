package io.lagdrill.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RegistrySpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real schema registry for all the tests of a JVM, and Confluent's own client of it. */
public final class TestRegistry {
  public static final Path SCHEMAS = Path.of("src/test/resources/schemas").toAbsolutePath();

  private static String url;

  private TestRegistry() {}

  public static synchronized String url() throws IOException {
    if (url == null) {
      Path home = Path.of("target/registry").toAbsolutePath();
      int port = Daemon.freePort();
      Daemon.start(
          home,
          port,
          ProcessHandle.current().info().command().orElseThrow(),
          "-Xmx256m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-Dquarkus.http.host=127.0.0.1",
          "-Dquarkus.http.port=" + port,
          "-jar",
          home.toFile().list((_, name) -> name.endsWith("-runner.jar"))[0]);
      url = "http://127.0.0.1:" + port + "/apis/ccompat/v6";
      Eventually.holds(() -> client().subjects());
    }
    return url;
  }

  public static SchemaRegistry client() throws IOException {
    return new SchemaRegistry(new RegistrySpec(new Secret(url()), null, null, null, null));
  }

  /** Returns each message of a topic, as an object of its key, headers and value. */
  public static List<JsonNode> read(String topic, Object... protoType) throws IOException {
    List<JsonNode> messages = new ArrayList<>();
    for (String line : confluent("read", topic, List.of(), protoType).lines().toList()) {
      messages.add(new ObjectMapper().readTree(line));
    }
    return messages;
  }

  /** Sends messages that are given as {@link #read} returns them. */
  public static void write(String topic, List<String> messages, Object... schema)
      throws IOException {
    confluent("write", topic, messages, schema);
  }

  private static String confluent(
      String command, String topic, List<String> input, Object... schema) throws IOException {
    Path python = Path.of("target/confluent/bin/python");
    Daemon.require(
        Files.isExecutable(python),
        "Confluent's client is not in target/confluent, where .ci/run installs it");
    Process process =
        TestPrograms.builder(
                List.of(
                    python.toString(),
                    "src/test/resources/confluent_client.py",
                    command,
                    TestServers.shared().bootstrap(),
                    url(),
                    topic),
                schema)
            .redirectErrorStream(false)
            .start();
    Lagdrill.Running running = Lagdrill.watch(process);
    try (Writer in = process.outputWriter(StandardCharsets.UTF_8)) {
      in.write(String.join("\n", input));
    }
    return running.finish().exits(0).out();
  }
}

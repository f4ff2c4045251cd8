package io.lagdrill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

class KubernetesCommandTest {
  private static final String REST =
      """
      name: "Spring sale: <EU>"
      workers: 3
      workload: {rate: '${RATE:-1k/s}', topics: {orders: {partitions: 6}}}
      groups: {billing: {consumers: 3}}
      phases: [{backlog: {until: 1k}}, {recovery: {budget: 1m}}]
      """;

  @TempDir Path dir;

  private Path drill(String servers) throws IOException {
    return Files.writeString(dir.resolve("drill.yaml"), servers + REST);
  }

  private static List<JsonNode> objects(String yaml) {
    List<JsonNode> objects = new ArrayList<>();
    new Yaml().loadAll(yaml).forEach(each -> objects.add(new ObjectMapper().valueToTree(each)));
    return objects;
  }

  @Test
  void variablesAndFilesStayOutOfTheManifests() throws IOException {
    Files.writeString(dir.resolve("client.properties"), "ssl.key.password=in-the-file\n");
    Path drill =
        drill(
            """
            # was: in-a-comment
            kafka: {bootstrap: '${BROKERS}', properties_file: client.properties}
            postgres: {url: 'postgresql://drill:${DB_PASSWORD}@db/shop'}
            notify: ${HOOK}
            """);

    Lagdrill.Result result =
        Lagdrill.start(
                Map.of("DB_PASSWORD", "in-the-shell"),
                "kubernetes",
                drill,
                "--set",
                "workers=5",
                "--scale",
                "0.5")
            .finish()
            .exits(0);

    assertThat(result.out() + result.err())
        .doesNotContain("in-the-file", "in-a-comment", "in-the-shell", ".invalid");
    assertThat(result.err())
        .contains(
            "secret generic lagdrill-spring-sale-eu ", "=HOOK=\"$HOOK\"", "=client.properties=");
    List<JsonNode> objects = objects(result.out());
    assertThat(objects.get(0).at("/data/drill.yaml").asText())
        .contains("${DB_PASSWORD}", "/etc/lagdrill/secret/client.properties", "workers: 5");
    JsonNode workers = objects.get(3).get("spec");
    assertThat(workers.get("completions").asInt()).isEqualTo(5);
    JsonNode container = workers.at("/template/spec/containers/0");
    assertThat(container.get("command").toString()).endsWith("\"--scale\",\"0.5\"]");
    assertThat(container.get("env").findValues("secretKeyRef"))
        .map(from -> from.get("key").asText() + " " + from.get("optional"))
        .containsExactly("BROKERS false", "DB_PASSWORD false", "HOOK false", "RATE true");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres.url=postgresql://drill:hunter2@${HOST}/shop",
        "postgres.url=postgresql://db/shop?password=hunter2",
        "postgres.password=hunter2",
        "postgres.password=${UNSET:-hunter2}",
        "notify=https://hooks.example/hunter2",
        "kafka.properties.ssl.key.password=hunter2",
        "kafka.properties.sasl.jaas.config=M required username=\"${WHO}\" password=\"hunter2\";"
      })
  void aSecretThatIsWrittenOutIsRefused(String setting) throws IOException {
    Path drill = drill("kafka: {bootstrap: 'k:9092'}\npostgres: {url: 'postgresql://db/shop'}\n");

    Lagdrill.Result result = Lagdrill.run("kubernetes", drill, "--set", setting).exits(2);

    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("holds a secret").doesNotContain("hunter2");
  }

  @Test
  void aFaultCommandMayUseAVariableThatIsNotSet() throws IOException {
    Path drill =
        drill(
            """
            kafka: {bootstrap: ['${FIRST}', 'b:9092']}
            postgres: {url: 'postgresql://db/shop'}
            faults: [{during: recovery, do: command, command: [stop, '${HOST}'], undo: [start, '${HOST}']}]
            """);
    Lagdrill.Result result = Lagdrill.run("kubernetes", drill).exits(0);
    assertThat(objects(result.out()).get(0).at("/data/drill.yaml").asText())
        .containsSubsequence("${FIRST}", "stop", "${HOST}", "start", "${HOST}");
    assertThat(result.err()).contains("=HOST=\"$HOST\"");
  }

  @Test
  void aSecretInAnUnusedAnchorIsRefused() throws IOException {
    Path drill =
        drill(
            """
            x-old: {properties: {ssl.key.password: hunter2}}
            kafka: {bootstrap: 'k:9092'}
            postgres: {url: 'postgresql://db/shop'}
            """);
    assertThat(Lagdrill.run("kubernetes", drill).exits(2).err())
        .contains("holds a secret")
        .doesNotContain("hunter2");
  }

  /** SnakeYAML reads the last four as text anyway, but the parser of Kubernetes does not. */
  @ParameterizedTest
  @ValueSource(strings = {"on", "no", "null", "010", "1e3", "y", "n", "0o17", "09"})
  void textThatLooksLikeABooleanOrANumberStaysText(String word) throws IOException {
    Path drill = drill("kafka: {bootstrap: '${NO}'}\npostgres: {url: 'postgresql://db/shop'}\n");
    String yaml =
        Lagdrill.run("kubernetes", drill, "--namespace", word, "--secret", word, "--image", word)
            .exits(0)
            .out();
    assertThat(yaml).doesNotContain(": " + word + "\n");
    JsonNode job = objects(yaml).get(2);
    JsonNode container = job.at("/spec/template/spec/containers/0");
    assertThat(
            List.of(
                job.at("/metadata/namespace"),
                container.get("image"),
                container.at("/env/0/valueFrom/secretKeyRef/name")))
        .map(JsonNode::textValue)
        .containsOnly(word);
    assertThat(container.at("/env/0/name").textValue()).isEqualTo("NO");
    assertThat(container.at("/resources/requests/cpu").textValue()).isEqualTo("1");
  }

  @Test
  void theReferenceDrillNeedsNoEnvironment() {
    assertThat(objects(Lagdrill.run("kubernetes", "drills/quarterly.yaml").exits(0).out()))
        .isNotEmpty();
  }

  @Test
  void whatCannotWorkIsRefused() throws IOException {
    Path drill = drill("");
    assertThat(Lagdrill.run("kubernetes", drill).exits(2).err()).contains("give kafka.bootstrap");
    assertThat(Lagdrill.run("worker", drill).exits(2).err()).contains("give kafka.bootstrap");
    assertThat(Lagdrill.run("kubernetes", drill, "--run", "a; b").exits(2).err())
        .contains("--run takes");
  }
}

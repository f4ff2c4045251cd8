package io.lagdrill.drill.file;

import static io.lagdrill.drill.file.TestDrills.SERVERS;
import static io.lagdrill.drill.file.TestDrills.SMALLEST;
import static io.lagdrill.drill.file.TestDrills.refusal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Count;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Phase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class DrillLoaderTest {
  @TempDir Path dir;

  @Test
  void readsTheReferenceDrill() {
    Drill drill = DrillLoader.bundled("quarterly", DrillOverrides.NONE, SERVERS).drill();

    assertThat(drill.kafka().bootstrap()).isEqualTo("kafka:9092");
    assertThat(drill.kafka().propertiesFile()).isNull();
    assertThat(drill.workload().sizes().meanBytes()).isCloseTo(27.1 * 1024, within(0.01));
    assertThat(drill.workload().topicNames()).startsWith("orders", "payments");
    assertThat(((Phase.Backlog) drill.phases().get(1)).until()).isEqualTo(new Count(120_000_000));
    assertThat(drill.guards().get(6).when().threshold().limit()).isEqualTo(52_000);
    assertThat(((Expectation.OfResult) drill.expect().get(0).that()).threshold().limit())
        .isEqualTo(72_000);
  }

  @Test
  void fillsInDefaults() {
    Drill drill = DrillLoader.parse(SMALLEST);

    assertThat(drill.kafka().sandboxed() && drill.postgres().sandboxed()).isTrue();
    assertThat(DrillLoader.flat(drill))
        .containsEntry("groups.billing.sink.mode", "batch")
        .containsEntry("phases.backlog.rate", "200%")
        .containsEntry("phases.backlog.consumers", "paused")
        .containsEntry("breaker.open_for", "5s");
  }

  @Test
  void reportsEveryProblemAtOnceAndNothingThatFollowsFromOne() {
    String yaml =
        SMALLEST
            .replace("partitions", "partitons")
            .replace("10k/s", "10000")
            .replace("consumers: 3", "consumers: 3, topics: [order], consumers: 4")
            .replace("budget", "budgt");

    assertThat(refusal(yaml).lines())
        .containsExactly(
            "drill.yaml:3:9: rate: \"10000\" is not a rate: it needs a unit of time; write it like"
                + " 30k/s, 200MB/s or max",
            "drill.yaml:6:14: unknown key \"partitons\"; did you mean \"partitions\"?",
            "drill.yaml:8:36: unknown topic \"order\"; did you mean \"orders\"?",
            "drill.yaml:8:44: repeated key \"consumers\"; the first is at drill.yaml:8:13",
            "drill.yaml:11:16: unknown key \"budgt\"; did you mean \"budget\"?");
  }

  @Test
  void aFileMeansTheSameHoweverItWasSaved() throws IOException {
    Drill clean = DrillLoader.parse(SMALLEST);
    String windows = "\uFEFF# Учения 演习\r\n" + SMALLEST.replace("\n", "\r\n");
    for (byte[] bytes : List.of(windows.getBytes(UTF_8), windows.getBytes(UTF_16LE))) {
      Path file = Files.write(dir.resolve("saved.yaml"), bytes);
      assertThat(DrillLoader.load(file, DrillOverrides.NONE, Map.of()).drill()).isEqualTo(clean);
    }
    for (String typed :
        List.of(
            "---\n" + SMALLEST + "...\n",
            SMALLEST.replace("100k", "100,000"),
            SMALLEST.replace("  ", "\u00a0 ").replace("rate: ", "rate:\u00a0"),
            SMALLEST.replace("10k/s", "'10 K/S'").replace("1m", "60 seconds"),
            SMALLEST.replace("consumers: 3", "consumers: 03, optional: Off, max_rate: "),
            "x-usual: &usual {consumers: 9, work: 0}\n"
                + SMALLEST.replace("consumers: 3", "consumers: 3, <<: *usual"))) {
      assertThat(DrillLoader.parse(typed)).as(typed).isEqualTo(clean);
    }
    Path latin = Files.write(dir.resolve("latin.yaml"), ("# é\n" + SMALLEST).getBytes(ISO_8859_1));
    assertThatThrownBy(() -> DrillLoader.load(latin, DrillOverrides.NONE, Map.of()))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void namesStayAsTyped() {
    Drill drill =
        DrillLoader.parse(
            SMALLEST
                .replace("orders", "订单.v1")
                .replace("billing", "no")
                .replace("smallest", "1.30"));

    assertThat(drill.workload().topicNames()).containsExactly("订单.v1");
    assertThat(drill.groups()).containsOnlyKeys("no");
    assertThat(drill.name()).isEqualTo("1.30");
  }

  @Test
  void syntaxErrorsNameTheirCause() {
    assertThat(refusal(SMALLEST.replace("  rate", "\trate"))).contains("3:1: a tab");
    assertThat(refusal(SMALLEST.replace("6}", "6"))).contains("opened at drill.yaml:6:13");
    assertThat(refusal(SMALLEST.replace("consumers: 3", "consumers:3")))
        .contains("\"consumers\" needs a colon and a space");
    assertThat(refusal(SMALLEST + "---\n" + SMALLEST)).contains("a second document");
    assertThat(refusal("# nothing\n")).contains("the file is empty");
  }

  @Test
  @Timeout(30)
  void refusesWhatIsPastItsLimits() throws IOException {
    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 30; i++) {
      bomb.append("a%d: &a%d [*a%d, *a%d, *a%d]\n".formatted(i, i, i - 1, i - 1, i - 1));
    }
    assertThat(refusal(bomb.toString())).contains("once aliases are expanded");
    assertThat(refusal("a: &a [*a]")).contains("inside its own anchor");
    assertThat(refusal("a: " + "[".repeat(50_000))).contains("deeper than 32");
    assertThat(refusal(SMALLEST.replace("partitions: 6", "partitions: 1M")))
        .contains("the limit is 10k");
    String topics = IntStream.range(0, 1001).mapToObj("    t%d:\n"::formatted).collect(joining());
    assertThat(refusal(SMALLEST.replace("    orders: {partitions: 6}\n", topics)))
        .contains("1,001 topics; the limit is 1,000");
    Path large = Files.writeString(dir.resolve("large.yaml"), "#".repeat(2 << 20));
    assertThatThrownBy(() -> DrillLoader.load(large, DrillOverrides.NONE, Map.of()))
        .hasMessageContaining("1MB at most");
  }

  @Test
  void aVariableStaysText() {
    String yaml =
        SMALLEST
            .replace("smallest", "${NAME} $${KEPT}")
            .replace("consumers: 3", "consumers: ${N:-5}, work: ${W:-}");

    LoadedDrill loaded = TestDrills.load(dir, yaml, Map.of("NAME", "{a: [b]} # ${N}"));

    assertThat(loaded.drill().name()).isEqualTo("{a: [b]} # ${N} ${KEPT}");
    assertThat(loaded.drill().group("billing").consumers()).isEqualTo(5);
    assertThat(DrillLoader.parse(loaded.recorded())).isEqualTo(loaded.drill());
    assertThat(refusal(yaml))
        .isEqualTo("drill.yaml:1:7: name: the environment variable NAME is not set");
  }

  @Test
  void anEmptyAddressNeverMeansTheSandbox() {
    assertThat(refusal(SMALLEST + "kafka: {bootstrap: ${BROKERS:-}}"))
        .contains("kafka needs its \"bootstrap\"");
    assertThat(refusal(SMALLEST + "postgres: {capacity: {qps: 5k}}")).contains("url: sandbox");
    assertThat(DrillLoader.parse(SMALLEST + "postgres: {url: sandbox}").postgres().sandboxed())
        .isTrue();
    for (String brokers : List.of("a:1,b:2", "[a:1, b:2]")) {
      assertThat(
              DrillLoader.parse(SMALLEST + "kafka: {bootstrap: " + brokers + "}")
                  .kafka()
                  .bootstrap())
          .isEqualTo("a:1,b:2");
    }
  }

  @Test
  void theRecordedDrillIsTheDrill() throws IOException {
    Path settings = Files.writeString(dir.resolve("client.properties"), "");
    LoadedDrill loaded =
        TestDrills.load(
            dir,
            BundledDrills.text("quarterly"),
            Map.of("KAFKA_BOOTSTRAP", "k:1", "POSTGRES_URL", "postgresql://db/app"),
            "window={from: 2027-03-06 22:00 +0100, to: 2027-03-07T04:00Z}",
            "expect.0={that: p95(lag.age) < 1.234m, during: recovery}",
            "faults.0={during: recovery, do: command, command: [stop, '', 'null'], undo: [start]}",
            "kafka.properties={ssl.endpoint.identification.algorithm: ''}",
            "kafka.properties_file=" + settings);
    Files.delete(settings);

    assertThat(DrillLoader.recorded(TestDrills.write(dir.resolve("drill.yaml"), loaded.recorded())))
        .isEqualTo(loaded.drill());
    assertThat(loaded.drill().kafka().properties()).hasSize(1);
  }

  @Test
  void aPathInTheFileStartsAtTheFile() throws IOException {
    String yaml = SMALLEST + "kafka: {bootstrap: k:1, properties_file: client.properties}";
    assertThatThrownBy(() -> TestDrills.load(dir, yaml, Map.of()))
        .hasMessageContaining("does not exist");
    Path settings = Files.writeString(dir.resolve("client.properties"), "");

    assertThat(TestDrills.load(dir, yaml, Map.of()).recorded())
        .contains("properties_file: " + settings);
  }

  @Test
  @Timeout(60)
  void noDamagedFileGivesAnythingButADrillOrARefusal() {
    String clean =
        BundledDrills.text("quarterly")
            .replaceAll(" *#.*|\\$\\{KAFKA_P.*", "")
            .replace("${KAFKA_BOOTSTRAP}", "k:1")
            .replace("${POSTGRES_URL}", "sandbox");
    String[] pieces = {
      "", "0", "max", "[]", "{}", "~", "-1", "100%", "a", "[a]", "{a: b}", "*a", "!x", "${", "1e18",
      "\"\""
    };
    List<java.util.regex.MatchResult> words =
        Pattern.compile("\\{[^{}\n]*}|[\\w.%/]+").matcher(clean).results().toList();
    Random random = new Random(3);
    int valid = 0;
    for (int i = 0; i < 400; i++) {
      var word = words.get(random.nextInt(words.size()));
      String yaml =
          clean.substring(0, word.start())
              + pieces[random.nextInt(pieces.length)]
              + clean.substring(word.end());
      try {
        DrillLoader.parse(yaml);
        valid++;
      } catch (UsageException e) {
        assertThat(e.getMessage().lines())
            .as(yaml)
            .allMatch(line -> line.matches("drill.yaml:\\d+:\\d+: .+"));
      }
    }
    assertThat(valid).isBetween(10, 300);
  }
}

package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The simulated group drains 4k/s, under normal traffic of 1k/s, so it makes up an outage in a
 * third of its length.
 */
class OutageTest {
  private static final String THREE_HOURS = "workload.topics.t.config={retention.ms: 10800000}";

  @TempDir Path dir;

  private JsonNode ask(SimulatedRun run, int exit, String options) throws IOException {
    Object[] arguments =
        Stream.concat(
                Stream.of("forecast", run.write(dir), "--json"), Stream.of(options.split(" ")))
            .toArray();
    return new ObjectMapper().readTree(Lagdrill.run(arguments).exits(exit).out());
  }

  @ParameterizedTest
  @CsvSource({"3h, 0, true, null", "80m, 4, null, budget", "30m, 1, false, budget"})
  void theExitCodeSaysWhetherTheWholeRangeIsWithinTheBudget(
      String budget, int exit, String survives, String limit) throws IOException {
    JsonNode answer = ask(new SimulatedRun(), exit, "--outage 4h --budget " + budget);
    assertThat(answer.get("backlog").asLong()).isEqualTo(14_400_000);
    assertThat(answer.get("recovery_seconds").asDouble()).isCloseTo(4800, withinPercentage(1));
    assertThat(answer.get("survives").asText()).isEqualTo(survives);
    assertThat(answer.get("limited_by").asText()).isEqualTo(limit);
    assertThat(answer.get("messages_lost").asLong(-1)).isZero();
  }

  @Test
  void dataLossOutranksLatenessAndIsCounted() throws IOException {
    JsonNode answer = ask(new SimulatedRun().set(THREE_HOURS), 1, "--outage 4h --budget 1m");
    assertThat(answer.get("limited_by").asText()).isEqualTo("retention");
    assertThat(answer.get("messages_lost").asDouble()).isCloseTo(3_600_000, withinPercentage(0.1));
    assertThat(answer.get("answer").asText())
        .startsWith("The pipeline does not survive an outage of 4h at 1k/s: topic t keeps 3h");
    ask(new SimulatedRun().set(THREE_HOURS), 0, "--outage 2h50m --budget 3h");
  }

  @Test
  void aDrainThatIsSlowerThanTheTrafficLosesWhatItCannotReadInTime() throws IOException {
    // 72M messages are behind, and 3 hours at 4k/s read 43.2M of them.
    JsonNode answer =
        ask(
            new SimulatedRun().set(THREE_HOURS, "workload.rate=10k/s", "phases.warmup.rate=1k/s"),
            1,
            "--outage 2h --rate 0 --budget 24h");
    assertThat(answer.get("messages_lost").asDouble()).isCloseTo(28.8e6, withinPercentage(2));
  }

  @Test
  void aForecastForABacklogIsHeldAgainstRetentionToo() throws IOException {
    JsonNode answer = ask(new SimulatedRun().set(THREE_HOURS), 0, "--backlog 14.4M --budget 3h");
    assertThat(answer.get("survives").asBoolean(true)).isFalse();
    assertThat(answer.get("answer").asText()).startsWith("Data is lost");
  }

  @Test
  void theDisksCountIfTheyFillBeforeRetentionDeletes() throws IOException {
    // The brokers have 5GB each before they are 90% full, and an hour of traffic takes 3.4GB.
    SimulatedRun run =
        new SimulatedRun()
            .set(THREE_HOURS)
            .with(it ->
                it.diskFreeBytes =
                    Math.round((1 - DiskProtection.MAX_DISK_USED) * (1L << 42)) + 5 * Bytes.GB);
    assertThat(ask(run, 1, "--outage 4h --budget 3h").get("limited_by").asText()).isEqualTo("disk");
    ask(run, 0, "--outage 1h --budget 3h");
  }

  @Test
  void aLimitThatCouldNotBeReadIsNoPass() throws IOException {
    assertThat(
            ask(
                    new SimulatedRun().with(it -> it.diskFreeBytes = null),
                    4,
                    "--outage 1h --budget 3h")
                .get("answer")
                .asText())
        .contains("free space");
    assertThat(
            ask(
                    new SimulatedRun().with(it -> it.retentionMillis = null),
                    4,
                    "--outage 1h --budget 3h")
                .get("messages_lost")
                .isNull())
        .isTrue();
    ask(new SimulatedRun().with(it -> it.retentionMillis = -1L), 0, "--outage 1h --budget 3h");
  }

  @Test
  void moreTrafficBuildsALargerBacklogAndLessDoesNot() throws IOException {
    assertThat(
            ask(new SimulatedRun(), 0, "--outage 1h --budget 3h --rate 150%")
                .get("backlog")
                .asLong())
        .isEqualTo(5_400_000);
    assertThat(
            ask(new SimulatedRun(), 0, "--outage 1h --budget 3h --rate 0").get("backlog").asLong())
        .isEqualTo(3_600_000);
    assertThat(
            ask(new SimulatedRun(), 1, "--outage 1h --budget 3h --rate 700%")
                .at("/groups/g/catches_up")
                .asBoolean(true))
        .isFalse();
  }

  @Test
  void eachGroupIsBehindByItsOwnTopics() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .set(
                "workload.topics={t: {share: 75%, partitions: 6}, u: {share: 25%, partitions: 6,"
                    + " config: {retention.ms: 1800000}}}",
                "groups={g: {topics: [t]}, h: {topics: [u]}}");
    JsonNode answer = ask(run, 1, "--outage 1h --budget 3h");
    assertThat(answer.at("/groups/h/peak_lag").asLong()).isEqualTo(900_000);
    assertThat(answer.get("messages_lost").asDouble()).isCloseTo(450_000, withinPercentage(0.5));
  }

  @Test
  void theReportAnswersTheDrillsQuestionFirstAndAsTheCommandDoes() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun().set(THREE_HOURS, "forecast={outage: 4h, budget: 1h}");
    Path run = simulated.write(dir);
    assertThat(Lagdrill.run("report", run).exits(0).out())
        .contains("The pipeline does not survive an outage of 4h");
    assertThat(Lagdrill.report(run).get("forecast"))
        .isEqualTo(
            new ObjectMapper()
                .readTree(
                    Lagdrill.run("forecast", run, "--json", "--outage", "4h").exits(1).out()));
    assertThat(Files.readString(run.resolve("report.md")))
        .containsSubsequence("does not survive", "Recovery time", "was limited by");
  }

  @ParameterizedTest
  @CsvSource({
    "--outage 4h --backlog 1M, not both",
    "--outage 0, 1s or more",
    "--outage soon, --outage",
    "--budget 0s, 1s or more"
  })
  void aWrongOptionIsNamed(String options, String message) throws IOException {
    Object[] arguments =
        Stream.concat(
                Stream.of("forecast", new SimulatedRun().write(dir)), Stream.of(options.split(" ")))
            .toArray();
    assertThat(Lagdrill.run(arguments).exits(2).err()).contains(message);
  }
}

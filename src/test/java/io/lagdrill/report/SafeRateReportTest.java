package io.lagdrill.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In the simulated run, each message is one statement, and normal traffic is 1,000 a second. */
class SafeRateReportTest {
  @TempDir Path dir;

  private static SimulatedRun searching(String line) {
    return new SimulatedRun()
        .with(it -> it.search = true)
        .set("guards=[{when: db.qps > %s, during: recovery, then: warn}]".formatted(line));
  }

  private Path reported(SimulatedRun run) throws IOException {
    Path path = run.write(dir);
    ReportWriter.write(new RunDirectory(path));
    return path;
  }

  @Test
  void theAnswerComesWithItsTimesAndWithLinesThatADrillAccepts() throws IOException {
    Path run = reported(searching("3k"));
    JsonNode answer = Lagdrill.report(run).get("safe_rate");
    double rate = answer.get("rate").asDouble();

    assertThat(Lagdrill.report(run).get("verdict").asText()).isEqualTo("pass");
    assertThat(rate).isBetween(0.85 * 3000, 3000.0);
    assertThat(answer.get("high").asDouble()).isBetween(3000.0, 3300.0);
    assertThat(answer.get("limited_by").asText()).isEqualTo("db.qps > 3k");
    assertThat(answer.at("/groups/g/per_consumer").asDouble())
        .isCloseTo(rate / 3, withinPercentage(0.1));
    assertThat(answer.get("recovery_seconds").asDouble())
        .as("without live traffic")
        .isCloseTo(120_000 / rate, withinPercentage(1));
    assertThat(answer.get("longest_outage_seconds").asDouble())
        .isCloseTo(120 * (rate - 1000) / 1000, withinPercentage(1));
    Drill pasted = DrillLoader.parse(new SimulatedRun().yaml + answer.get("settings").asText());
    assertThat(pasted.guards())
        .hasSize(2)
        .allSatisfy(guard ->
            assertThat(guard.when().threshold().limit()).isBetween(0.99 * rate, 1.001 * rate));
    assertThat(Files.readString(run.resolve("report.md")))
        .contains("The safe drain rate is", "A Kafka quota does not protect");
    assertThat(Lagdrill.run("forecast", run, "--outage", "1h").exits(2).err())
        .contains("is a search for the safe rate");
  }

  @Test
  void aRateBelowNormalTrafficFails() throws IOException {
    JsonNode report = Lagdrill.report(reported(searching("600")));

    assertThat(report.get("verdict").asText()).isEqualTo("fail");
    assertThat(report.get("reason").asText()).startsWith("even normal traffic breaks a limit");
    assertThat(report.at("/safe_rate/longest_outage_seconds").asDouble()).isZero();
  }

  @Test
  void withoutABreakItNamesWhatHeldTheConsumers() throws IOException {
    assertThat(Lagdrill.report(reported(searching("1M"))).get("reason").asText())
        .startsWith(
            "no limit broke at 4k/s, and the consumers are the limit: they drain no faster");
    assertThat(
            Lagdrill.report(reported(searching("1M").set("groups.g.max_rate=2k/s")))
                .get("reason")
                .asText())
        .contains("max_rate holds g back");
  }

  @Test
  void aLowerSafeRateIsARegression() throws IOException {
    Path later = reported(searching("2k").with(it -> it.startedMillis += 1000));

    assertThat(Lagdrill.run("compare", reported(searching("3k")), later).exits(1).out())
        .contains("safe rate went from");
  }
}

package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lagdrill.cli.Lagdrill;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares forecasts with real drills of ten times the size. */
@Tag("slow")
class ForecastIT {
  private static final String STEPS =
      ", steps: [{below: 30%, speed: 70%}, {below: 10%, speed: 40%}]";

  @TempDir Path dir;

  private Path run(String name, String rest, long backlog) throws IOException {
    Path out = dir.resolve(name);
    String yaml = "workload: {rate: 1k/s, sizes: 100B, topics: {t: {partitions: 6}}}\n" + rest;
    Lagdrill.run(
            "run",
            Lagdrill.drill(dir, yaml.replace("BACKLOG", "" + backlog)),
            "--yes",
            "--out",
            out)
        .exits(0);
    return out;
  }

  /** Returns the forecast's figures, with the large drill's time added as {@code real}. */
  private JsonNode forecastAndRun(String group, String recovery, String guards, long backlog)
      throws IOException {
    String rest =
        """
        groups: {g: %s}
        phases:
          - warmup: {for: 3s}
          - backlog: {rate: %d/s, until: BACKLOG, timeout: 3m}
          - recovery: {budget: 10m%s}
        guards: [%s]
        """
            .formatted(group, Math.min(300_000, 2 * backlog), recovery, guards);
    Path small = run("small", rest, backlog);
    ObjectNode forecast =
        (ObjectNode)
            new ObjectMapper()
                .readTree(
                    Lagdrill.run("forecast", small, "--json", "--backlog", 10 * backlog)
                        .exits(0)
                        .out())
                .at("/groups/g");
    forecast.set(
        "real", Lagdrill.report(run("large", rest, 10 * backlog)).at("/groups/g/recovery_seconds"));
    System.out.println(group + recovery + " " + guards + ": " + forecast);
    return forecast;
  }

  private static void assertWithin15Percent(JsonNode forecast) {
    assertThat(forecast.get("recovery_seconds").asDouble())
        .isCloseTo(forecast.get("real").asDouble(), withinPercentage(15));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void consumersBoundByWork(boolean trafficAndSteps) throws IOException {
    assertWithin15Percent(
        forecastAndRun(
            "{consumers: 4, work: 1ms}",
            trafficAndSteps ? ", rate: 1k/s" + STEPS : "",
            "",
            trafficAndSteps ? 16_000 : 21_000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDrainBoundByAGuard(boolean trafficAndSteps) throws IOException {
    // With work, the seconds before the guard has its first reading do not drain the small backlog.
    assertWithin15Percent(
        forecastAndRun(
            "{consumers: 3, work: 500us}",
            trafficAndSteps ? ", rate: 1k/s" + STEPS : "",
            "{when: db.qps > 3500/s, during: recovery, then: throttle_drain}",
            trafficAndSteps ? 32_000 : 40_000));
  }

  @Test
  void aDrainBoundByTheDatabaseFallsInsideTheRange() throws IOException {
    JsonNode forecast =
        forecastAndRun("{consumers: 3}", "", "", Long.getLong("forecast.backlog", 1_500_000));
    double expected = forecast.get("recovery_seconds").asDouble();
    double low = forecast.get("recovery_seconds_low").asDouble();
    double high = forecast.get("recovery_seconds_high").asDouble();
    assertThat(forecast.get("real").asDouble()).isBetween(low, high);
    assertThat(List.of(low, high)).allMatch(end -> Math.abs(end / expected - 1) <= 0.3);
  }
}

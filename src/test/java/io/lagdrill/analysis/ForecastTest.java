package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.util.DoubleComparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForecastTest {
  @TempDir Path dir;

  private static JsonNode forecast(Path run, String... options) throws IOException {
    Object[] arguments =
        Stream.concat(Stream.of("forecast", run, "--json"), Stream.of(options)).toArray();
    return new ObjectMapper().readTree(Lagdrill.run(arguments).exits(0).out()).at("/groups/g");
  }

  @Test
  void aSmallDrillPredictsALargeOneWithItsTrafficAndSteps() throws IOException {
    Random random = new Random(4);
    for (int round = 0; round < 4; round++) {
      double rate = 3000 + random.nextInt(3000);
      SimulatedRun simulated =
          new SimulatedRun()
              .with(it -> it.drainRate = rate)
              .set(
                  "phases.backlog.rate=20k/s",
                  "phases.recovery.budget=1h",
                  "phases.recovery.rate=" + random.nextInt(1500) + "/s",
                  "phases.recovery.steps=[{below: 20k, speed: "
                      + (30 + random.nextInt(60))
                      + "%}]");
      JsonNode forecast = forecast(simulated.write(dir), "--backlog", "1.2M");
      double real =
          simulated
              .set("phases.backlog.until=1.2M")
              .analyse(dir)
              .view()
              .slowest()
              .orElseThrow()
              .seconds();
      assertThat(forecast.get("recovery_seconds").asDouble()).isCloseTo(real, withinPercentage(3));
      assertThat(forecast.get("basis").asText()).isEqualTo("modelled");
    }
  }

  @Test
  void theConsumerWithMostPartitionsSetsTheTime() throws IOException {
    Path run = new SimulatedRun().with(it -> it.working = 0.7).write(dir);
    List<Double> seconds = new ArrayList<>();
    for (int consumers : List.of(1, 3, 4, 6, 12)) {
      seconds.add(
          forecast(run, "--consumers", "g=" + consumers).get("recovery_seconds").asDouble());
    }
    assertThat(seconds)
        .usingElementComparator(new DoubleComparator(1))
        .containsExactly(90.0, 30.0, 30.0, 15.0, 15.0);
  }

  @Test
  void reportsNeverCatchingUpExtrapolationAndAnUnknownGroup() throws IOException {
    Path run = new SimulatedRun().write(dir);
    assertThat(Lagdrill.run("forecast", run, "--rate", "5k/s").exits(0).out())
        .contains("never catches up");
    assertThat(forecast(run, "--backlog", "120M").get("basis").asText()).isEqualTo("extrapolated");
    assertThat(Lagdrill.run("forecast", run, "--consumers", "x=2").exits(2).err())
        .contains("no group \"x\"");
  }

  @Test
  void aDrainTooShortToMeasureIsRefused() throws IOException {
    Path run = new SimulatedRun().with(it -> it.drainRate = 1e6).write(dir);
    assertThat(Lagdrill.run("forecast", run).exits(2).err()).contains("drill a larger backlog");
  }

  @Test
  void onlyASharedBottleneckCastsDoubtOnAddedConsumers() throws IOException {
    Path database = new SimulatedRun().with(it -> it.writing = 0.9).write(dir);
    Path work = new SimulatedRun().with(it -> it.working = 0.7).write(dir);
    assertThat(Lagdrill.run("forecast", database, "--json", "--consumers", "g=6").exits(0).out())
        .contains("as far as its partitions allow", "limited by the database");
    assertThat(Lagdrill.run("forecast", work, "--json", "--consumers", "g=6").exits(0).out())
        .contains("as far as its partitions allow")
        .doesNotContain("low end");
  }

  @Test
  void aRecoveryOfManyYearsStillEnds() throws IOException {
    Path run = new SimulatedRun().write(dir);
    assertThat(forecast(run, "--backlog", "100G").get("recovery_seconds").asDouble())
        .isCloseTo(1e11 / 4000, withinPercentage(1));
    assertThat(
            forecast(run, "--backlog", "100000G", "--rate", "1k/s")
                .get("recovery_seconds")
                .asDouble())
        .isCloseTo(1e14 / 3000, withinPercentage(1));
  }

  @Test
  void aRunWhoseMessagesWereRejectedIsRefused() throws IOException {
    Path run = new SimulatedRun().with(it -> it.rejected = 120_000).write(dir);
    assertThat(Lagdrill.run("forecast", run).exits(2).err()).contains("rejected so many messages");
    Path expected =
        new SimulatedRun()
            .with(it -> it.rejected = 6000)
            .set("expect=[rejected <= 10%]")
            .write(dir);
    Lagdrill.run("forecast", expected).exits(0);
  }

  @Test
  void aSlowdownIsCarriedForwardAndTheRangeOpensFarBeyondIt() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun()
            .set(SimulatedRun.SQL_SINK, "phases.recovery.budget=1h", "phases.backlog.rate=50k/s")
            .with(it -> {
              it.writing = 0.95;
              it.doublingRows = 60_000;
              it.noise = 0.1;
            });
    Path run = simulated.write(dir);
    JsonNode forecast = forecast(run, "--backlog", "600k");
    // The integral of (1 + n / 60k) / 4000 from 0 to 600k.
    assertThat(forecast.get("recovery_seconds").asDouble()).isCloseTo(900, withinPercentage(8));
    assertThat(900.0)
        .isBetween(
            forecast.get("recovery_seconds_low").asDouble(),
            forecast.get("recovery_seconds_high").asDouble());
    assertThat(forecast.get("bound_by").asText()).isEqualTo("the growth of the tables");
  }

  @Test
  void aDrillTooShortToShowATrendSaysAtLeastAndNamesALargerOne() throws IOException {
    Path run =
        new SimulatedRun().set(SimulatedRun.SQL_SINK).with(it -> it.writing = 0.95).write(dir);
    assertThat(forecast(run, "--backlog", "600k").get("recovery_seconds_high").isNumber()).isTrue();
    JsonNode far = forecast(run, "--backlog", "60M");
    assertThat(far.get("recovery_seconds_high").isNull()).isTrue();
    assertThat(far.get("smallest_drill").asDouble()).isStrictlyBetween(120_000.0, 60e6);
    assertThat(Lagdrill.run("forecast", run, "--backlog", "60M").out().replaceAll("\\s+", " "))
        .contains("takes at least", "The smallest that would is one with a backlog of about");
  }

  @Test
  void indexesThatOutgrowMemoryWidenTheRangeAndThenOpenIt() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun()
            .set(SimulatedRun.SQL_SINK)
            .with(it -> it.writing = 0.95)
            .signal("gauge.postgres_pages", at -> 20_000 * Math.max(0, at - 70));
    double unindexed =
        forecast(simulated.write(dir), "--backlog", "800k").get("recovery_seconds_high").asDouble();
    // The drain begins at 70 s, and each row adds 4KB, so 1GB of buffers is full at 262k rows.
    Path run =
        simulated
            .signal("gauge.postgres_indexes", at -> 4096 * 4000 * Math.max(0, at - 70))
            .write(dir);
    assertThat(forecast(run, "--backlog", "800k").get("recovery_seconds_high").asDouble())
        .isGreaterThan(1.03 * unindexed);
    assertThat(forecast(run, "--backlog", "1.1M").get("recovery_seconds_high").isNull()).isTrue();
    assertThat(Lagdrill.run("forecast", run, "--json").out())
        .contains(
            "shared_buffers (1GB) after about 262k",
            "effective_cache_size (4GB) after about 1.05M");
  }

  @Test
  void aBacklogThatOutgrowsTheBrokersMemoryWidensTheRangeOfAWarmRunOnly() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun()
            .set("workload.sizes=20KB", "phases.backlog.until=20k", "phases.backlog.rate=1k/s");
    JsonNode cold =
        forecast(simulated.signal("broker.disk_read", 3e7).write(dir), "--backlog", "200k");
    JsonNode warm =
        forecast(simulated.signal("broker.disk_read", 0).write(dir), "--backlog", "200k");
    assertThat(warm.get("recovery_seconds")).isEqualTo(cold.get("recovery_seconds"));
    assertThat(warm.get("recovery_seconds_high").asDouble())
        .isGreaterThan(1.1 * cold.get("recovery_seconds_high").asDouble());
  }
}

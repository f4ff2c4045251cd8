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
      assertThat(forecast.get("basis").asText()).isEqualTo("measured");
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
}

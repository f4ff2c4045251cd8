package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.Forecast;
import io.lagdrill.analysis.capacity.ForecastScenario;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.report.text.ForecastText;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the figures of seeded, simulated runs against the runs and against each other. It shows
 * that they agree, and not that they are accurate.
 */
class CapacityPropertiesTest {
  @TempDir Path dir;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("capacity.seeds", 16));
  }

  /**
   * Returns a run with some of: noise, a slowdown, traffic, steps, a guard, a cap and a budget that
   * it misses.
   */
  private static SimulatedRun random(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    SimulatedRun run =
        new SimulatedRun()
            .set(
                "phases.backlog.rate=20k/s",
                "phases.recovery.timeout=10m",
                "phases.backlog.until=" + (30_000 + random.nextInt(60_000)),
                "phases.recovery.budget=" + (10 + random.nextInt(40)) + "s",
                "workload.rate=" + (100 + random.nextInt(500)) + "/s");
    run.drainRate = 2500 + random.nextInt(3000);
    run.writing = random.nextBoolean() ? 0.95 : 0.2;
    run.working = 0.95 - run.writing;
    run.noise = random.nextBoolean() ? 0 : 0.3;
    if (random.nextInt(3) == 0) {
      run.doublingRows = 50_000 + random.nextInt(100_000);
      run.set(SimulatedRun.SQL_SINK);
    }
    List<String> options =
        List.of(
            "phases.recovery.rate=100%",
            "phases.recovery.steps=[{below: 30%, speed: 70%}, {below: 10%, speed: 30%}]",
            "guards=[{when: db.qps > "
                + (1500 + random.nextInt(3000))
                + "/s, during: recovery, then: throttle_drain}]",
            "groups.g.max_rate=" + (2000 + random.nextInt(2000)) + "/s");
    options.stream().filter(option -> random.nextInt(5) < 2).forEach(run::set);
    return run;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theModelGivesBackTheDrillAndNoFigureContradictsIt(int seed) throws IOException {
    Analysis analysis = random(seed).analyse(dir);
    RecoveryResult run = analysis.view().slowest().orElseThrow();
    RecoveryModel model = analysis.model();
    assertThat(Forecast.of(model, model.drillScenario(), 1).time().value())
        .isCloseTo(run.seconds(), withinPercentage(0.1));
    // The calibration must have little to correct, or the forecast for any other backlog is wrong.
    ForecastScenario drill = model.drillScenario();
    assertThat(
            Forecast.of(model, scenario(model, drill.backlog() * 1.05, drill.rate()), 1)
                .time()
                .value())
        .isBetween(run.seconds() - 1, 1.15 * run.seconds() + 1);

    CapacityEstimate.Limits limits = analysis.capacity().overall();
    assertThat(limits.rate().value()).isEqualTo(analysis.view().rate(run).orElseThrow());
    CapacityFigure asInDrill =
        run.phase().rate().value() > 0 ? limits.backlogLive() : limits.backlogStopped();
    if (run.missed()) {
      assertThat(List.of(asInDrill.value(), limits.backlogLive().value()))
          .allMatch(largest -> largest < 0.995 * run.startLag());
    } else {
      assertThat(List.of(asInDrill.value(), limits.backlogStopped().value()))
          .allMatch(largest -> largest >= run.startLag());
    }
    assertThat(
            List.of(
                limits.rate(),
                limits.backlogStopped(),
                limits.backlogLive(),
                limits.longestOutage()))
        .allSatisfy(figure -> assertThat(figure.value()).isBetween(figure.low(), figure.high()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void moreTrafficNeverAllowsALargerBacklog(int seed) throws IOException {
    List<Double> largest = new ArrayList<>();
    for (int rate : List.of(200, 900)) {
      CapacityEstimate.Limits limits =
          random(seed)
              .set(
                  "phases.recovery.rate=0",
                  "phases.warmup.rate=100/s",
                  "workload.rate=" + rate + "/s")
              .analyse(dir)
              .capacity()
              .overall();
      if (largest.isEmpty()) {
        largest.add(limits.backlogStopped().value());
      }
      largest.add(limits.backlogLive().value());
    }
    assertThat(largest).isSortedAccordingTo(Comparator.reverseOrder()).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aForecastAgreesWithTheRatesThatItPrints(int seed) throws IOException {
    RecoveryModel model = random(seed).analyse(dir).model();
    Forecast forecast =
        Forecast.of(
            model,
            scenario(model, 40 * model.drillScenario().backlog(), new Rate(0, Rate.Kind.MESSAGES)),
            1);
    String assumptions = String.join("\n", new ForecastText(forecast).assumptions(List.of()));
    double meanRate = printedRate(assumptions, "drains (\\S+) on average");
    assertThat(forecast.scenario().backlog() / meanRate)
        .isCloseTo(forecast.time().value(), withinPercentage(1));

    double fullRate = printedRate(assumptions, "drains (\\S+) once it is warmed up");
    if (!assumptions.contains("which allows for")) {
      assertThat(meanRate).isCloseTo(fullRate, withinPercentage(3));
    } else if (!assumptions.matches("(?s).*allows for[^.]*(steps|slowdown).*")) {
      double line = model.view().drill().guards().get(0).when().threshold().limit();
      assertThat(meanRate)
          .isBetween(0.85 * Math.min(line, fullRate), 1.03 * Math.max(line, fullRate));
    }
  }

  private static ForecastScenario scenario(RecoveryModel model, double backlog, Rate rate) {
    return new ForecastScenario(backlog, null, rate, true, true, model.drillScenario().consumers());
  }

  private static double printedRate(String text, String pattern) {
    return Rate.parse(
            Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group(1))
        .value();
  }
}

package io.lagdrill.engine;

import static io.lagdrill.engine.TestModels.draining;
import static io.lagdrill.engine.TestModels.drill;
import static io.lagdrill.engine.TestModels.reading;
import static io.lagdrill.engine.TestModels.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.simulation.Simulation;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests a guard at 80% of a capacity against signal sources of every speed. */
class RampLimiterTest {
  private static final int SEEDS = Integer.getInteger("ramp.seeds", 40);
  private static final String RECOVERY = "phases: [{recovery: {budget: 1d}}]\n";
  private static final String ON_STATEMENTS =
      RECOVERY + "guards: [{when: db.qps > 4000, then: throttle_drain}]";
  private static final String ON_PROCESSORS =
      RECOVERY + "guards: [{when: broker.cpu > 80%, then: throttle_drain}]";

  /** Each row gives a source, and the seconds after which the signal must be near its target. */
  @ParameterizedTest
  @CsvSource({"0.25, 1.5, 0.03, 10", "1, 1, 0.1, 10", "1, 3.5, 0.05, 10", "10, 10, 0.05, 10"})
  void aKnownContributionStartsAtTheTargetAndNeverPassesTheCapacity(
      double every, double window, double noise, int settling) {
    Drill drill = drill(ON_STATEMENTS);
    for (int seed = 0; seed < SEEDS; seed++) {
      double others = new Random(seed * 31L).nextInt(2000);
      NoisySourceSimulation simulation =
          new NoisySourceSimulation(
              drill,
              1e9,
              60_000,
              rate -> others + 1.016 * rate,
              new NoisySourceSimulation.Source(every, window, noise),
              seed);
      throughEveryKindOfStop(simulation, 5000, settling, seed);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 0, 12", "1, 1, 0.05, 15", "1, 3.5, 0.05, 30", "15, 15, 0.05, 150"})
  void anUnknownContributionRisesWithItsReadingsAndNeverPassesTheCapacity(
      double every, double window, double noise, int settling) {
    Drill drill = drill(ON_PROCESSORS);
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 31L);
      double others = random.nextDouble() * 0.4;
      double saturating = 1000 * Math.pow(100, random.nextDouble());
      NoisySourceSimulation simulation =
          new NoisySourceSimulation(
              drill,
              1e12,
              1e6,
              rate -> others + rate / saturating,
              new NoisySourceSimulation.Source(every, window, noise),
              seed);
      throughEveryKindOfStop(simulation, 1, settling, seed);
    }
  }

  private static void throughEveryKindOfStop(
      NoisySourceSimulation simulation, double capacity, int settling, int seed) {
    assertSettles(simulation, capacity, settling, "the start, seed " + seed);
    int seconds = 1 + seed % 20;
    simulation.tick(new EngineCommand.Pause());
    IntStream.range(1, seconds).forEach(second -> simulation.tick());
    simulation.tick(new EngineCommand.Continue());
    assertSettles(simulation, capacity, settling, "a pause, seed " + seed);
    simulation.broken = true;
    IntStream.range(0, seconds).forEach(second -> simulation.tick());
    simulation.broken = false;
    assertSettles(simulation, capacity, settling, "a fault, seed " + seed);
    simulation.tick(
        new EngineCommand.End(new DrillEnding(DrillEnding.Kind.INTERRUPTED, "stopped")));
    IntStream.range(0, 30).forEach(second -> simulation.tick());
    simulation.tick(new EngineCommand.Resume(30));
    assertSettles(simulation, capacity, settling, "a resume, seed " + seed);
  }

  private static void assertSettles(
      NoisySourceSimulation simulation, double capacity, int settling, String after) {
    double[] signal =
        IntStream.range(0, settling + simulation.secondsOfSeveralReports())
            .mapToDouble(second -> simulation.tick() / capacity)
            .toArray();
    String description =
        "after "
            + after
            + ": "
            + Arrays.toString(
                Arrays.stream(signal).mapToLong(share -> Math.round(100 * share)).toArray());
    assertThat(Arrays.stream(signal).max().orElseThrow()).as(description).isLessThanOrEqualTo(1);
    assertThat(Arrays.stream(signal).skip(settling).average().orElseThrow())
        .as(description)
        .isCloseTo(0.76, withinPercentage(10));
  }

  /** A source that reports every 15 s cannot show anything sooner, so it costs a few reports. */
  @ParameterizedTest
  @CsvSource({
    "db.qps > 1M, 10000, 1, 1.5, 0.1, 0",
    "db.rows > 1M, 10000, 10, 10, 0.1, 0",
    "broker.cpu > 80%, 0.3, 1, 1, 0, 5.9",
    "broker.cpu > 80%, 0.3, 1, 1, 0.1, 5.9",
    "broker.memory > 80%, 0.74, 1, 1, 0, 5.9",
    "broker.under_replicated > 0, 0, 1, 1, 0, 5.9",
    "broker.cpu > 80%, 0.3, 15, 15, 0.1, 60"
  })
  void aGuardThatNeverBindsCostsLittleAndThrottlesNothing(
      String when,
      double atRest,
      double every,
      double window,
      double noise,
      double maxLostSeconds) {
    Drill guarded = drill(RECOVERY + "guards: [{when: " + when + ", then: throttle_drain}]");
    double worst = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      double speed = 1000 * Math.pow(100, new Random(seed * 31L).nextDouble());
      boolean counted = when.startsWith("db.");
      NoisySourceSimulation simulation =
          new NoisySourceSimulation(
              guarded,
              Math.floor(speed) * 199.5,
              Math.floor(speed),
              rate ->
                  counted
                      ? atRest + rate
                      : atRest * (1 + (when.contains("cpu") ? 0.5 : 0) * rate / speed),
              new NoisySourceSimulation.Source(every, window, noise),
              seed);
      worst = Math.max(worst, simulation.lostSeconds());
      GroupRecovery groupRecovery = simulation.state.current().recovery().group("g");
      assertThat(simulation.state.throttledSeconds()).isZero();
      assertThat(groupRecovery.rampingSeconds())
          .isEqualTo(
              (double)
                  simulation.rates.stream().takeWhile(rate -> rate < Math.floor(speed)).count());
      assertThat(groupRecovery.sustained().rate().orElseThrow())
          .isCloseTo(speed, withinPercentage(1));
    }

    assertThat(worst).isLessThanOrEqualTo(maxLostSeconds);
  }

  @Test
  void theLoadStartsSlowlyTooAndMaxHasNoShortfall() {
    Simulation simulation =
        new Simulation(
            drill(
                "phases: [{steady: {rate: max, for: 1m}}]\n"
                    + "guards: [{when: broker.cpu > 80%, then: throttle_load}]"),
            draining(1e6, flow -> Map.of("broker.cpu", 0.1 + flow.load() / 50_000)));
    while (simulation.state().ending() == null) {
      simulation.tick();
      assertThat(reading(simulation, "broker.cpu")).isLessThan(0.85);
    }
    assertThat(reading(simulation, "broker.cpu")).isGreaterThan(0.7);
    assertThat(simulation.state().current().shortfall()).isZero();
    assertThat(simulation.state().current().rampingSeconds()).isBetween(2.0, 6.0);
  }

  @Test
  void aGroupKeepsItsStepWhenAGuardStopsFiring() {
    Simulation simulation =
        new Simulation(
            drill(
                """
                phases:
                  - backlog: {rate: 100k/s, until: 1M}
                  - recovery: {budget: 1h, steps: [{below: 80%, speed: 20%}]}
                guards: [{when: broker.cpu > 80%, then: throttle_drain}]
                """),
            draining(
                10_000,
                flow ->
                    Map.of("broker.cpu", flow.elapsed() > 60 && flow.elapsed() < 65 ? 0.9 : 0.1)));
    until(simulation, state -> state.elapsed() > 50);
    while (simulation.state().ending() == null) {
      assertThat(simulation.state().order().group("g").cap()).isLessThanOrEqualTo(2001);
      simulation.tick();
    }
    assertThat(simulation.events()).anyMatch(event -> event.text().contains("stops firing"));
  }

  @Test
  void aSourceThatCountsLessThanLagdrillStillBringsTheSignalToItsTarget() {
    // pg_stat_statements counts three of the four statements of a `row` sink's transaction.
    Drill drill = drill(ON_STATEMENTS);
    for (int seed = 0; seed < SEEDS; seed++) {
      double others = new Random(seed * 31L).nextInt(2000);
      NoisySourceSimulation simulation =
          new NoisySourceSimulation(
              drill,
              1e9,
              60_000,
              rate -> others + 0.75 * rate,
              new NoisySourceSimulation.Source(0.25, 1.5, 0.03),
              seed);
      throughEveryKindOfStop(simulation, 5000, 10, seed);
    }
  }

  @Test
  void otherClientsThatLeaveNoRoomUnderTheThresholdCountAsThrottling() {
    NoisySourceSimulation simulation =
        new NoisySourceSimulation(
            drill(ON_STATEMENTS),
            1e9,
            60_000,
            rate -> 3950 + rate,
            new NoisySourceSimulation.Source(1, 1.5, 0),
            1);
    IntStream.range(0, 30).forEach(second -> simulation.tick());
    assertThat(simulation.state.throttledSeconds()).isGreaterThan(25);
  }

  @Test
  void aContributionThatTheReadingsDisproveHoldsNothingBack() {
    // The driver can be told to rewrite a batch of inserts into one statement.
    NoisySourceSimulation simulation =
        new NoisySourceSimulation(
            drill(ON_STATEMENTS),
            1e9,
            60_000,
            rate -> rate / 100,
            new NoisySourceSimulation.Source(1, 1.5, 0),
            1);
    IntStream.range(0, 10).forEach(second -> simulation.tick());
    assertThat(simulation.rates).last().isEqualTo(60_000.0);
  }

  @Test
  void anAbortGuardThatIsAlreadyOverItsThresholdLetsNothingBeSent() {
    Simulation simulation =
        new Simulation(
            drill("phases: [{steady: {for: 1m}}]\nguards: [{when: broker.cpu > 80%, then: abort}]"),
            draining(1e6, flow -> Map.of("broker.cpu", 0.9)));
    assertThat(simulation.finish().ending().kind()).isEqualTo(DrillEnding.Kind.ABORTED);
    assertThat(simulation.sample().load().sent()).isZero();
  }
}

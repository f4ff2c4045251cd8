package io.lagdrill.engine;

import static io.lagdrill.engine.TestModels.draining;
import static io.lagdrill.engine.TestModels.drill;
import static io.lagdrill.engine.TestModels.ticks;
import static io.lagdrill.engine.TestModels.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PhasesTest {
  private static Simulation simulate(double drain, String phases) {
    return new Simulation(drill(phases), draining(drain, SimulatedCluster.Signals.NONE));
  }

  @Test
  void aBacklogStopsExactlyAtItsTargetBetweenTicks() {
    EngineState end = simulate(5000, "phases: [{backlog: {rate: 3k/s, until: 10001}}]").finish();

    assertThat(end.current().produced()).isEqualTo(10_001);
  }

  @Test
  void aBacklogAtMaxDoesNotTimeOutOnAClusterThatAcceptsLessThanNormalTraffic() {
    SimulatedCluster slow = SimulatedCluster.ofRates(400, Map.of("g", 400.0), 1);

    EngineState end =
        new Simulation(drill("phases: [{backlog: {rate: max, until: 100k}}]"), slow).finish();

    assertThat(end.current().outcome()).isEqualTo(PhaseState.Outcome.DONE);
  }

  @Test
  void aRampClimbsFromTheRateBeforeAndATaperCutsIt() {
    Simulation simulation =
        simulate(
            100,
            """
            phases:
              - steady: {for: 2s}
              - backlog: {rate: 5k/s, ramp: 4s, for: 5s}
              - recovery: {taper: {by: 80%, for: 2s}, budget: 1h}
            """);
    List<Double> rates = new ArrayList<>();
    for (int second = 0; second < 10; second++) {
      rates.add((double) Math.round(simulation.state().order().load().perSecond()));
      simulation.tick();
    }

    assertThat(rates)
        .containsExactly(1000., 1000., 1500., 2500., 3500., 4500., 5000., 1000., 1000., 0.);
  }

  @ParameterizedTest
  @CsvSource({"0, 1400, 800", "100%, 1700, 1400"})
  void stepsAreSharesOfWhatThePeakLeavesAboveLiveTraffic(String rate, double first, double second) {
    EngineState end =
        simulate(
                2000,
                """
                phases:
                  - backlog: {rate: 50k/s, until: 100k}
                  - recovery: {rate: %s, budget: 10m, steps: [{below: 50%%, speed: 70%%}, {below: 20k, speed: 40%%}]}
                """
                    .formatted(rate))
            .finish();

    GroupRecovery groupRecovery = end.current().recovery().group("g");
    assertThat(groupRecovery.caughtUp()).isTrue();
    assertThat(groupRecovery.steps().get(0).cap()).isCloseTo(first, within(1.0));
    assertThat(groupRecovery.steps().get(1).cap()).isCloseTo(second, within(1.0));
  }

  @Test
  void aDrainThatCannotCatchUpEndsAtTwiceItsBudget() {
    EngineState end =
        simulate(900, "phases: [{backlog: {until: 10k}}, {recovery: {rate: 100%, budget: 1m}}]")
            .finish();

    assertThat(end.ending().kind()).isEqualTo(DrillEnding.Kind.TIMED_OUT);
    assertThat(end.current().clock()).isEqualTo(120);
  }

  @Test
  void aPauseStopsThePhasesClockAndSpoilsTheRecoveryTime() {
    Simulation simulation =
        simulate(1000, "phases: [{backlog: {until: 10k}}, {recovery: {budget: 10s}}]");
    until(simulation, state -> state.current().recovery() != null);

    simulation.tick(new EngineCommand.Pause());
    ticks(simulation, 100);
    assertThat(simulation.sample().group("g").drained()).isZero();
    simulation.tick(new EngineCommand.Continue());
    EngineState end = simulation.finish();

    assertThat(end.ending().kind()).isEqualTo(DrillEnding.Kind.FINISHED);
    assertThat(end.current().recovery().disturbedBy()).isEqualTo("ctl pause");
  }

  @Test
  void aBlindGuardStopsWhatItProtectsAndAbortsAfterAMinute() {
    Simulation simulation =
        new Simulation(
            drill(
                "phases: [{steady: {for: 1h}}]\n"
                    + "guards: [{when: broker.cpu > 70%, then: throttle_load}]"),
            draining(5000, flow -> Map.of("broker.cpu", flow.elapsed() < 10 ? 0.1 : Double.NaN)));

    ticks(simulation, 10);
    assertThat(simulation.state().order().load().perSecond()).isZero();
    EngineState end = simulation.finish();

    assertThat(end.elapsed()).isEqualTo(70);
    assertThat(end.ending().reason()).contains("no reading for a minute");
  }

  @Test
  void aResumeObeysTheGuardsThatTheDrillHasByThen() {
    String phases = "phases:\n  - backlog: {rate: 1k/s, for: 1m}\n";
    Simulation plain = simulate(100, phases);
    Simulation guarded = simulate(100, phases + "guards:\n  - {when: lag > 500, then: abort}\n");
    List<EngineCommand> resume = List.of(new EngineCommand.Resume(5));
    EngineState behind = plain.tick();

    assertThat(guarded.engine().step(behind, plain.sample(), resume).state().ending().reason())
        .contains("lag > 500");
    assertThat(plain.engine().step(guarded.tick(), plain.sample(), resume).state().ending())
        .isNull();
  }
}

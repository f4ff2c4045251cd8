package io.lagdrill.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.PhaseState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks long ticks, and the time left that is read from them, against one-second ticks. */
class FastForwardTest {
  private static final SimulatedCluster CLUSTER =
      SimulatedCluster.ofRates(20_000, Map.of("all", 4000.0, "some", 2500.0), 1);

  private static Drill drill(String phases) {
    return DrillLoader.parse(
        """
        name: forward
        workload: {rate: 1k/s, sizes: 1KB, topics: {a: {}, b: {}}}
        groups: {all: {}, some: {topics: [b]}}
        phases: [%s]
        """
            .formatted(phases));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{steady: {for: 10m, rate: 9k/s, ramp: 7m}}, {recovery: {budget: 1h}}",
        "{backlog: {until: 1M, rate: 5k/s, ramp: 20m}}, {recovery: {budget: 1h, taper: {by: 50%,"
            + " for: 2m}, ramp: 1m, rate: 100%}}",
        "{backlog: {until: 2M, rate: max, ramp: 1m, group: some}}, {recovery: {budget: 1h}}",
        "{backlog: {until: 1M, rate: 3k/s, ramp: 5m, consumers: 1k/s}}",
        "{backlog: {until: 1G, timeout: 5m}}, {backlog: {name: more, until: 1G, for: 90s}}"
      })
  void longTicksAgreeWithOneSecondTicks(String phases) {
    Drill drill = drill(phases);
    FastForward run = FastForward.start(drill, drill.phases(), Map.of());

    for (PhaseState expected : new Simulation(drill, CLUSTER).finish().phases()) {
      PhaseState actual = run.finishPhase(CLUSTER);

      assertThat(actual.outcome()).isEqualTo(expected.outcome());
      assertThat(actual.clock()).isCloseTo(expected.clock(), within(1 + 0.02 * expected.clock()));
      assertThat(actual.produced())
          .isCloseTo(expected.produced(), within(expected.produced() / 50));
    }
  }

  @Test
  @Timeout(10)
  void aPhaseOfAYearIsCutOffAndLeavesNoLag() {
    Drill drill = drill("{steady: {for: 365d, rate: 5k/s}}, {steady: {name: next, for: 1m}}");
    FastForward run = FastForward.start(drill, drill.phases(), Map.of());

    PhaseState first = run.finishPhase(CLUSTER, 1e7);

    assertThat(first.outcome()).isEqualTo(PhaseState.Outcome.SKIPPED);
    assertThat(first.produced()).isEqualTo(50_000_000_000L);
    assertThat(run.lags().values()).containsOnly(0L);
    assertThat(run.finishPhase(CLUSTER).produced()).isEqualTo(60_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{steady: {for: 2m}}",
        "{backlog: {until: 300k, rate: 5k/s, ramp: 1m}}",
        "{backlog: {until: 1M, rate: max, group: some}}",
        "{backlog: {until: 100k, rate: 3k/s, consumers: 2k/s}}",
        "{backlog: {until: 1G, timeout: 1m}}"
      })
  void theTimeLeftPointsAtTheEndOfThePhase(String phase) {
    Drill drill = drill(phase);
    Simulation simulation = new Simulation(drill, CLUSTER);
    List<Double> ends = new ArrayList<>();

    while (simulation.tick().ending() == null) {
      EngineState state = simulation.state();
      ends.add(
          state.elapsed()
              + new RemainingTime(drill, state, simulation.sample()).seconds().orElseThrow());
    }

    assertThat(ends)
        .hasSizeGreaterThan(50)
        .allSatisfy(end -> assertThat(end).isCloseTo(simulation.state().elapsed(), within(1.0)));
  }
}

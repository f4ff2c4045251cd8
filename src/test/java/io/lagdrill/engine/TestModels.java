package io.lagdrill.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import java.util.Map;
import java.util.function.Predicate;

/** Builds drills and simulated clusters for the tests of this package. */
final class TestModels {
  static final double UNLIMITED = Double.POSITIVE_INFINITY;

  private TestModels() {}

  /** Parses a drill with one topic at 1,000 messages a second, which the group `g` reads. */
  static Drill drill(String rest) {
    return DrillLoader.parse(
        """
        name: paper
        workload: {rate: 1k/s, sizes: 1KB, topics: {t: {partitions: 6}}}
        groups: {g: {}}
        """
            + rest);
  }

  static SimulatedCluster draining(double perSecond, SimulatedCluster.Signals signals) {
    return new SimulatedCluster(
        1e6,
        UNLIMITED,
        UNLIMITED,
        Map.of("g", SimulatedCluster.Consumers.draining(perSecond)),
        signals);
  }

  /** Ticks until something holds, and fails if the drill ends first. */
  static EngineState until(Simulation simulation, Predicate<EngineState> condition) {
    while (!condition.test(simulation.state())) {
      assertThat(simulation.state().ending())
          .as("the drill ended: %s", simulation.events())
          .isNull();
      simulation.tick();
    }
    return simulation.state();
  }

  static void ticks(Simulation simulation, int seconds) {
    for (int i = 0; i < seconds; i++) {
      simulation.tick();
    }
  }

  static double reading(Simulation simulation, String signal) {
    return simulation.sample().readings().get(signal).value();
  }
}

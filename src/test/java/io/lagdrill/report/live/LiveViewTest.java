package io.lagdrill.report.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.simulation.RemainingTime;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import io.lagdrill.journal.RunDirectory;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LiveViewTest {
  private static final Drill DRILL =
      DrillLoader.parse(
          """
          name: live
          workload: {rate: 1k/s, sizes: 1KB, topics: {t: {partitions: 6}}}
          groups: {g: {}}
          phases:
            - backlog: {until: 100k}
            - recovery: {budget: 5m, rate: 50%, steps: [{below: 60k, speed: 50%}, {below: 20k, speed: 20%}]}
          guards: [{when: lag > 90k, then: warn}]
          """);

  private final Simulation simulation =
      new Simulation(
          DRILL,
          new SimulatedCluster(
              1e6,
              1e6,
              1e6,
              Map.of("g", SimulatedCluster.Consumers.draining(4000)),
              SimulatedCluster.Signals.NONE));

  private String shown(boolean redraws, boolean coloured) {
    StringWriter text = new StringWriter();
    try (LiveView view = new LiveView(new PrintWriter(text), redraws, coloured, null)) {
      view.begin(new RunDirectory(Path.of("unused")), DRILL);
      while (simulation.state().ending() == null) {
        view.tick(simulation.tick(), simulation.sample(), List.of());
      }
    }
    return text.toString();
  }

  @Test
  void theEtaOfARecoveryAllowsForItsSteps() {
    List<Double> ends = new ArrayList<>();
    while (simulation.tick().ending() == null) {
      EngineState state = simulation.state();
      if (state.current().index() == 1 && state.current().clock() > 4) {
        ends.add(
            state.elapsed()
                + new RemainingTime(DRILL, state, simulation.sample()).seconds().orElseThrow());
      }
    }
    assertThat(ends)
        .hasSizeGreaterThan(40)
        .allSatisfy(end -> assertThat(end).isCloseTo(simulation.state().elapsed(), within(3.0)));
  }

  @Test
  void aTerminalGetsAPanelThatIsErasedAtTheEnd() {
    assertThat(shown(true, true))
        .contains("█", "░", "▁", "step 2 at 20%", "guard lag > 90k: warn", "ETA ", "\033[36m")
        .endsWith("A\033[J");
  }

  @Test
  void withoutColourThePanelOnlyMovesTheCursor() {
    assertThat(shown(true, false)).contains("█").doesNotContainPattern("\033\\[\\d+m");
  }

  @Test
  void aPipeGetsPlainLines() {
    assertThat(shown(false, true)).contains("recovery  lag ", "ETA ").doesNotContain("\033");
  }
}

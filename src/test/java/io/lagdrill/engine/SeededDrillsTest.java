package io.lagdrill.engine;

import static io.lagdrill.engine.TestModels.draining;
import static io.lagdrill.engine.TestModels.drill;
import static io.lagdrill.engine.TestModels.reading;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.Json;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Runs random drills on random clusters, and checks the invariants after every tick. */
class SeededDrillsTest {
  private static final List<String> ACTIONS =
      List.of("warn", "hold_load", "throttle_load", "throttle_drain", "degrade", "abort");

  private static String phases(Random random) {
    StringBuilder yaml = new StringBuilder("phases:\n");
    for (int wave = 0, waves = 1 + random.nextInt(3); wave < waves; wave++) {
      yaml.append(
          """
            - steady: {name: s%1$d, for: %2$ds}
            - backlog: {name: b%1$d, rate: %3$s, ramp: %4$ds, until: %5$dk, consumers: %6$s}
            - recovery: {name: r%1$d, rate: %7$d%%, budget: %8$ds, steps: [{below: 50%%, speed: %9$d%%}]}
          """
              .formatted(
                  wave,
                  1 + random.nextInt(20),
                  random.nextInt(5) == 0 ? "max" : (150 + random.nextInt(500)) + "%",
                  random.nextInt(10),
                  10 + random.nextInt(50),
                  List.of("paused", "stopped", "running", "300/s").get(random.nextInt(4)),
                  random.nextInt(3) * 50,
                  20 + random.nextInt(100),
                  10 + random.nextInt(90)));
    }
    return yaml.toString();
  }

  @Test
  void everyDrillEndsAndNoGuardIsIgnored() {
    Map<String, Integer> fired = new HashMap<>();
    for (int seed = 0; seed < 240; seed++) {
      Random random = new Random(seed * 7919L);
      String action = ACTIONS.get(seed % ACTIONS.size());
      int held = random.nextInt(5);
      double from = random.nextInt(60);
      Drill drill =
          drill(
              phases(random)
                  + "guards: [{when: broker.cpu > 70%%, for: %ds, then: %s}]"
                      .formatted(held, action));
      Simulation simulation =
          new Simulation(
              drill,
              draining(
                  200 + random.nextInt(4000),
                  flow ->
                      Map.of(
                          "broker.cpu",
                          flow.elapsed() > from && flow.elapsed() < from + 20 ? 0.95 : 0.3)));
      int over = 0;
      while (simulation.state().ending() == null) {
        EngineState before = simulation.state();
        EngineState state = simulation.tick();
        assertThat(state.elapsed()).as("seed %d never ends", seed).isLessThan(5000);
        over = reading(simulation, "broker.cpu") > 0.7 ? over + 1 : 0;
        if (over > held && state.ending() == null) {
          assertThat(obeyed(action, before, state, simulation))
              .as("seed %d: %s at %s s", seed, action, state.elapsed())
              .isTrue();
        }
        fired.merge(action, over > held ? 1 : 0, Integer::sum);
      }
      Order last = simulation.state().order();
      assertThat(last).as("seed %d", seed).isEqualTo(last.halted());
    }
    assertThat(fired.values()).hasSize(ACTIONS.size()).allMatch(times -> times > 10);
  }

  private static boolean obeyed(
      String action, EngineState before, EngineState state, Simulation simulation) {
    double load = state.order().load().perSecond();
    ThrottleController was = before.guards().get(0).throttle();
    ThrottleController throttle = state.guards().get(0).throttle();
    return switch (action) {
      case "warn" ->
          simulation.events().stream().anyMatch(event -> event.type() == TimelineEvent.Type.GUARD);
      case "hold_load" ->
          load <= (was == null ? before.order().load().perSecond() : was.totalCap());
      case "throttle_load" -> load <= throttle.totalCap() && falls(was, throttle);
      case "throttle_drain" ->
          state.order().group("g").cap() <= throttle.totalCap() && falls(was, throttle);
      case "degrade" -> load == 0 || state.current().clock() == 0;
      default -> false;
    };
  }

  /** While the signal stays over the threshold, a cap must fall until it reaches its minimum. */
  private static boolean falls(ThrottleController was, ThrottleController now) {
    return was == null || now.totalCap() < was.totalCap() || now.totalCap() == 1;
  }

  @Test
  void consumersSlowerThanLiveTrafficNeverCatchUp() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed * 7919L);
      Drill drill =
          drill(
              "phases: [{backlog: {until: %d}}, {recovery: {rate: 100%%, budget: %ds}}]"
                  .formatted(
                      1 + random.nextInt(seed % 2 == 0 ? 2000 : 20_000), 5 + random.nextInt(60)));

      EngineState end =
          new Simulation(
                  drill,
                  draining(999 - random.nextInt(seed + 1) * 9, SimulatedCluster.Signals.NONE))
              .finish();

      assertThat(end.ending().kind()).as("seed %d", seed).isEqualTo(DrillEnding.Kind.TIMED_OUT);
    }
  }

  @Test
  void aStateSurvivesARoundTripThroughJson() throws IOException {
    Random random = new Random(1);
    Simulation simulation =
        new Simulation(
            drill(phases(random) + "guards: [{when: drain.rate > 1500/s, then: throttle_drain}]"),
            draining(3000, SimulatedCluster.Signals.NONE));
    while (simulation.state().ending() == null) {
      EngineState state = simulation.tick();
      assertThat(Json.read(Json.write(state), EngineState.class)).isEqualTo(state);
    }
  }
}

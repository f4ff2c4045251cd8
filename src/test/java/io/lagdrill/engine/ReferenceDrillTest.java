package io.lagdrill.engine;

import static io.lagdrill.engine.TestModels.UNLIMITED;
import static io.lagdrill.engine.TestModels.reading;
import static io.lagdrill.engine.TestModels.ticks;
import static io.lagdrill.engine.TestModels.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the bundled quarterly drill, at its full 120 million messages, on simulated clusters. */
class ReferenceDrillTest {
  private static final Drill DRILL =
      DrillLoader.bundled(
              "quarterly",
              DrillOverrides.NONE,
              Map.of("KAFKA_BOOTSTRAP", "kafka:9092", "POSTGRES_URL", "postgresql://db/app"))
          .drill();

  /** Simulates a cluster that is healthy apart from one signal. */
  private static Simulation on(String signal, ToDoubleFunction<SimulatedCluster.Flow> value) {
    return on(40_000, signal, value);
  }

  private static Simulation on(
      double warehouse, String signal, ToDoubleFunction<SimulatedCluster.Flow> value) {
    SimulatedCluster.Signals signals =
        flow -> {
          Map<String, Double> all = new HashMap<>();
          all.put("broker.cpu", 0.4);
          all.put("broker.io_util", 0.5);
          all.put("db.qps", flow.drain().get("realtime"));
          all.put("db.rows", flow.database());
          all.put(signal, value.applyAsDouble(flow));
          return all;
        };
    return new Simulation(
        DRILL,
        new SimulatedCluster(
            100_000,
            120_000,
            UNLIMITED,
            Map.of(
                "realtime", SimulatedCluster.Consumers.draining(60_000),
                "warehouse", SimulatedCluster.Consumers.draining(warehouse),
                "analytics", SimulatedCluster.Consumers.draining(60_000)),
            signals));
  }

  private static boolean recovering(EngineState state) {
    return state.current().recovery() != null;
  }

  @Test
  void aHealthyClusterRecoversWithinBudgetThroughBothSteps() {
    Simulation simulation = on("broker.cpu", flow -> 0.4);

    EngineState end = simulation.finish();

    assertThat(end.ending().kind()).isEqualTo(DrillEnding.Kind.FINISHED);
    assertThat(end.phases().get(1).peakLag()).isCloseTo(120_000_000L, withinPercentage(0.01));
    assertThat(end.throttledSeconds()).isZero();
    assertThat(simulation.events()).noneMatch(event -> event.type() == TimelineEvent.Type.GUARD);
    assertThat(end.current().recovery().groups().values())
        .allSatisfy(groupRecovery -> assertThat(groupRecovery.steps()).hasSize(2));
    // 111.8M at 25k/s, 9M at 70% of that, and 1M at 40%.
    assertThat(end.current().recovery().group("analytics").seconds())
        .isCloseTo(4472 + 514 + 100.0, withinPercentage(1));
  }

  @ParameterizedTest
  @CsvSource({"broker.cpu, 0.70", "broker.io_util, 0.80"})
  void aBusyBrokerThrottlesTheLoadToJustInsideTheThreshold(String signal, double threshold) {
    Simulation simulation = on(signal, flow -> 0.1 + flow.load() / 36_000);

    until(simulation, state -> state.elapsed() > 1500);

    assertThat(reading(simulation, signal)).isBetween(0.9 * threshold, threshold);
    assertThat(simulation.state().order().load().perSecond()).isLessThan(26_000);
  }

  @Test
  void aSpikeOnTheDiskHoldsTheRampUntilItHasPassed() {
    Simulation simulation =
        on("broker.io_util", flow -> flow.elapsed() > 700 && flow.elapsed() <= 720 ? 0.9 : 0.5);

    double held = until(simulation, state -> state.elapsed() > 700).order().load().perSecond();
    ticks(simulation, 22);
    assertThat(simulation.state().order().load().perSecond()).isEqualTo(held);
    ticks(simulation, 4);
    assertThat(simulation.state().order().load().perSecond()).isGreaterThan(held);
  }

  @Test
  void aDiskThatTheDrainSaturatesThrottlesTheDrain() {
    Simulation simulation = on("broker.io_util", flow -> flow.drained() / 110_000);

    until(simulation, ReferenceDrillTest::recovering);
    ticks(simulation, 300);

    assertThat(reading(simulation, "broker.io_util")).isBetween(0.77, 0.85);
    assertThat(simulation.state().throttledSeconds()).isGreaterThan(200);
  }

  @Test
  void aDiskThatStaysFullAbortsAfterFiveMinutes() {
    EngineState end = on("broker.io_util", flow -> flow.elapsed() > 1000 ? 0.99 : 0.5).finish();

    assertThat(end.ending().kind()).isEqualTo(DrillEnding.Kind.ABORTED);
    assertThat(end.elapsed()).isEqualTo(1301);
    assertThat(end.order()).isEqualTo(end.order().halted());
  }

  @Test
  void aRecoveryThatLosesGroundDegrades() {
    Drill live =
        DrillLoader.bundled(
                "quarterly",
                new DrillOverrides(List.of("phases.recovery.rate=100%"), 1, false),
                Map.of("KAFKA_BOOTSTRAP", "kafka:9092", "POSTGRES_URL", "postgresql://db/app"))
            .drill();
    SimulatedCluster.Consumers fast = SimulatedCluster.Consumers.draining(60_000);
    Simulation simulation =
        new Simulation(
            live,
            new SimulatedCluster(
                100_000,
                UNLIMITED,
                UNLIMITED,
                Map.of(
                    "realtime",
                    fast,
                    "analytics",
                    fast,
                    "warehouse",
                    SimulatedCluster.Consumers.draining(14_000)),
                SimulatedCluster.Signals.NONE));

    EngineState state =
        until(simulation, now -> recovering(now) && now.current().recovery().degraded());

    assertThat(state.current().clock()).isBetween(300.0, 302.0);
    assertThat(state.order().load().perSecond()).isZero();
    assertThat(state.order().group("analytics").activity()).isEqualTo(ConsumerActivity.PAUSED);
    assertThat(state.order().group("warehouse").activity()).isEqualTo(ConsumerActivity.RUNNING);
    EngineState released =
        until(
            simulation,
            now -> now.order().group("analytics").activity() == ConsumerActivity.RUNNING);
    assertThat(released.current().recovery().group("warehouse").caughtUp()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"db.qps, 65000", "db.rows, 120000"})
  void aBusyDatabaseSlowsOnlyTheGroupsThatWriteToIt(String signal, double capacity) {
    Simulation simulation = on(signal, flow -> capacity * (0.3 + flow.database() / 100_000));

    until(simulation, ReferenceDrillTest::recovering);
    ticks(simulation, 10);

    for (int second = 0; second < 200; second++) {
      assertThat(reading(simulation, signal) / capacity).isBetween(0.70, 0.82);
      assertThat(reading(simulation, "group.analytics.drain.rate")).isCloseTo(25_000, within(1.0));
      simulation.tick();
    }
  }
}

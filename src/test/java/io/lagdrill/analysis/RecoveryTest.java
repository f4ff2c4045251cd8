package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A budget is missed only if the group was seen to be behind after it. */
class RecoveryTest {
  private static final Drill DRILL =
      DrillLoader.parse(
          """
          name: unread
          workload: {rate: 1k/s, topics: {t: {}}}
          groups: {g: {}}
          phases: [{recovery: {rate: 100%, budget: 60s}}]
          """);

  /** The group is behind until a time, its lag is unknown until another, and after that it is 0. */
  @ParameterizedTest
  @CsvSource({
    "40, 70, false, true",
    "40, 999, false, true",
    "65, 70, true, false",
    "65, 999, true, false",
    "40, 50, false, false"
  })
  void aLagThatCannotBeReadIsNeitherZeroNorAMiss(
      int behindUntil, int unknownUntil, boolean missed, boolean doubted) {
    IntFunction<TickSample> at =
        second -> {
          Long lag =
              second < behindUntil
                  ? Long.valueOf(1_000_000)
                  : second < unknownUntil ? null : Long.valueOf(0);
          return new TickSample(
              second,
              1,
              Map.of(),
              Set.of(),
              Set.of(),
              new TickSample.LoadSample(1000, 0, 0, 0),
              Map.of("g", new TickSample.GroupSample(lag, 2000, 1000, true, false, false, second)),
              false);
        };
    Engine engine = new Engine(DRILL, DiskProtection.NO_BUDGETS);
    EngineState state = engine.start(at.apply(0)).state();
    for (int second = 1; state.ending() == null; second++) {
      state = engine.step(state, at.apply(second), List.of()).state();
    }
    RecoveryResult recovery =
        new RecoveryResult(
            "g",
            (Phase.Recovery) DRILL.phases().get(0),
            state.current(),
            state.current().recovery(),
            false,
            0);
    assertThat(recovery.missed()).isEqualTo(missed);
    assertThat(recovery.doubt().isPresent()).isEqualTo(doubted);
    assertThat(state.ending().reason()).doesNotContain("lag of 0");
  }
}

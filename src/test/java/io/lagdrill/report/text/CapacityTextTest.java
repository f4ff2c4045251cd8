package io.lagdrill.report.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.analysis.capacity.Assumption;
import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CapacityTextTest {
  private static final Map<Class<?>, Object> SAMPLE_VALUES =
      Map.of(
          double.class,
          2.0,
          int.class,
          2,
          boolean.class,
          true,
          String.class,
          "t",
          Bottleneck.class,
          Bottleneck.DATABASE);

  @TempDir Path dir;

  private List<String> conclusions(SimulatedRun run) throws IOException {
    return CapacityConclusions.of(run.analyse(dir).capacity());
  }

  @Test
  void everyTypeOfAssumptionHasWording() throws ReflectiveOperationException {
    List<Object> samples = new ArrayList<>();
    for (Class<?> type : Assumption.class.getPermittedSubclasses()) {
      if (type.isEnum()) {
        samples.addAll(Arrays.asList(type.getEnumConstants()));
      } else {
        Constructor<?> constructor = type.getConstructors()[0];
        samples.add(
            constructor.newInstance(
                Arrays.stream(constructor.getParameterTypes()).map(SAMPLE_VALUES::get).toArray()));
      }
    }
    samples.remove(Assumption.Fixed.NONE);
    assertThat(samples)
        .map(sample -> AssumptionText.of((Assumption) sample))
        .isNotEmpty()
        .doesNotContain("")
        .doesNotHaveDuplicates();
  }

  @Test
  void theConclusionsNameOnlyTheGuardThatThrottled() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .set(
                "guards=[{when: db.qps > 90k/s, then: throttle_drain}, {when: db.qps > 2k/s, then:"
                    + " throttle_drain}, {when: db.qps > 1k/s, then: warn}]");
    assertThat(conclusions(run))
        .first()
        .asString()
        .startsWith(
            "The drain rate was limited by the guard \"db.qps > 2k/s\". Raise that guard's"
                + " threshold");
  }

  @Test
  void theConclusionsSayWhenNormalTrafficOutrunsTheDrain() throws IOException {
    SimulatedRun run = new SimulatedRun().set("workload.rate=5k/s", "phases.recovery.rate=0");
    assertThat(conclusions(run))
        .element(2)
        .asString()
        .startsWith("With normal traffic (5k/s) still arriving, the group never catches up");
  }

  @Test
  void theConclusionsSayWhichBudgetTheyRestOn() throws IOException {
    assertThat(conclusions(new SimulatedRun()))
        .last()
        .asString()
        .contains("rest on the drill's own budget of 2m", "forecast.outage");
    assertThat(conclusions(new SimulatedRun().set("forecast={outage: 4h, budget: 1h}")))
        .anyMatch(line -> line.contains("within the 1h budget"))
        .noneMatch(line -> line.contains("own budget"));
  }

  @Test
  void theLargestBacklogStopsAtRetention() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .set("workload.topics.t.config={retention.ms: 600000}", "phases.recovery.budget=1h");
    assertThat(conclusions(run))
        .anyMatch(line ->
            line.contains(
                "retention deletes unread messages beyond a backlog of about 600k (declared),"
                    + " and consumers can be down for about 10m"));
  }
}

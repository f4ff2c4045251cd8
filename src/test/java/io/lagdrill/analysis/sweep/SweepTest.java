package io.lagdrill.analysis.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.BacklogDrainSplitter;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.report.text.SweepText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepTest {
  private static final String DRILL =
      """
      name: t
      workload: {rate: 1k/s, topics: {jobs: {partitions: 6}}}
      groups: {g: {consumers: 2}}
      phases:
        - warmup: {for: 5s}
        - backlog: {until: 6k}
        - recovery: {budget: 1m, taper: {by: 50%, for: 5s}}
      guards:
        - {when: lag > 1M, during: backlog, then: abort}
      expect:
        - max(load.latency) < 1s
        - rebalances == 0
      """;

  @TempDir Path dir;

  private SweepPlan sweep(int repeat, Rate target, String... vary) throws IOException {
    Path file = Files.writeString(dir.resolve("t.yaml"), DRILL);
    return SweepPlan.of(
        Arrays.stream(vary).map(SweepAxis::parse).toList(),
        repeat,
        target,
        sets -> DrillLoader.load(file, new DrillOverrides(sets, 1, false), Map.of()));
  }

  private static List<SweepPoint> timed(SweepPlan sweep, long backlog, double... seconds) {
    for (int i = 0; i < seconds.length; i++) {
      sweep
          .points()
          .get(i)
          .trials
          .add(
              new SweepTrial("run", Verdict.PASS, "", seconds[i], 0, backlog, Map.of(), List.of()));
    }
    return sweep.points();
  }

  private static String pick(List<SweepPoint> points) {
    return SweepRecommendation.among(points).orElseThrow().recommended().label();
  }

  @Test
  void theCheapestPointWithinNoiseOfTheBestThatPassesIsRecommended() throws IOException {
    List<SweepPoint> points =
        timed(
            sweep(1, null, "consumers=12,8,6,4,3,2,1"),
            6000,
            1.77,
            1.83,
            1.83,
            3.07,
            3.09,
            3.71,
            7.04);
    assertThat(pick(points)).isEqualTo("consumers=6");
    points
        .get(2)
        .trials
        .add(new SweepTrial("run", Verdict.FAIL, "rebalances", 1.83, 0, 6000, Map.of(), List.of()));
    assertThat(pick(points)).isEqualTo("consumers=8");
  }

  @Test
  void repeatsThatDisagreeWidenTheNoise() throws IOException {
    SweepPlan steady = sweep(2, null, "sink.batch=100,1k");
    timed(steady, 1, 108, 100);
    assertThat(pick(timed(steady, 1, 108, 100))).isEqualTo("sink.batch=1k");
    SweepPlan noisy = sweep(2, null, "sink.batch=100,1k");
    timed(noisy, 1, 108, 100);
    assertThat(pick(timed(noisy, 1, 96, 90))).isEqualTo("sink.batch=100");
  }

  private static void judge(SweepPoint point, Verdict... verdicts) {
    Arrays.stream(verdicts)
        .forEach(verdict ->
            point.trials.add(
                new SweepTrial("run", verdict, "late", 5.0, 0, 1, Map.of(), List.of())));
  }

  @Test
  void contradictingPointsAreRecommendedOnlyIfTheirRepeatsAgree() throws IOException {
    for (Verdict repeat : List.of(Verdict.PASS, Verdict.FAIL)) {
      SweepPlan sweep = sweep(1, null, "consumers=4,1,2,6");
      List<SweepPoint> points = sweep.points();
      points.forEach(
          point -> judge(point, point.label().equals("consumers=2") ? Verdict.PASS : Verdict.FAIL));
      assertThat(SweepContradictions.unconfirmed(points))
          .containsExactlyElementsOf(points.subList(0, 3));
      assertThat(new SweepResults(sweep, null).recommendation()).isEmpty();

      judge(points.get(0), Verdict.FAIL, repeat);
      judge(points.get(1), Verdict.FAIL, Verdict.FAIL);
      judge(points.get(2), Verdict.PASS, Verdict.PASS);
      SweepResults results = new SweepResults(sweep, null);
      assertThat(results.verdict())
          .isEqualTo(repeat == Verdict.FAIL ? Verdict.PASS : Verdict.INCONCLUSIVE);
      assertThat(results.recommendation().isPresent()).isEqualTo(repeat == Verdict.FAIL);
      assertThat(new SweepText(results).notes()).anyMatch(note -> note.contains("were run again"));
    }
  }

  @Test
  void oneChangeOfVerdictOnEachAxisIsNoContradiction() throws IOException {
    SweepPlan sweep = sweep(1, null, "consumers=1,2,4", "sink.mode=row,batch,copy");
    sweep
        .points()
        .forEach(point ->
            judge(
                point,
                point.label().matches("consumers=[24] sink.mode=batch")
                    ? Verdict.PASS
                    : Verdict.FAIL));
    assertThat(SweepContradictions.among(sweep.points())).isEmpty();
  }

  @Test
  void anUnfinishedSweepRecommendsNothing() throws IOException {
    SweepPlan sweep = sweep(1, null, "consumers=1,2");
    timed(sweep, 1, 5);
    assertThat(new SweepText(new SweepResults(sweep, null)).summary())
        .contains("No recommendation", "not run");
  }

  @Test
  void partitionsAreSizedForTheTarget() throws IOException {
    SweepPlan sweep = sweep(1, Rate.parse("500k/s"), "partitions=2,4,8");
    List<SweepPoint> points = timed(sweep, 1_600_000, 20, 10, 10);
    // 40k/s a partition: 12.5, up to 16, and half as many again.
    assertThat(
            PartitionSizing.of(
                points, SweepRecommendation.among(points).orElseThrow(), sweep.target()))
        .singleElement()
        .satisfies(sizing ->
            assertThat(SweepText.explain(sizing))
                .contains("needs 24 partitions", "No point reached"));
  }

  @Test
  void aBacklogIsSharedOnlyWhereThatChangesNoResult() throws IOException {
    assertThat(
            sweep(
                    1,
                    null,
                    "groups.g.consumers=1,2",
                    "sink.mode=row,copy",
                    "consumer.fetch.min.bytes=1,2")
                .whyNoSharedBacklog())
        .isNull();
    assertThat(sweep(1, null, "producer.compression.type=lz4,zstd").whyNoSharedBacklog())
        .contains("compression.type");
    assertThat(sweep(1, null, "phases.recovery.rate=0,50%").whyNoSharedBacklog())
        .contains("live traffic");
    assertThat(sweep(1, null, "workload.sizes={1KB: 50%, 2KB: 50%},3KB").points()).hasSize(2);
  }

  @Test
  void eachHalfKeepsWhatItCanWatchAndIsRecordedSo() throws IOException {
    LoadedDrill whole = sweep(1, null, "consumers=2").points().get(0).loaded;
    Drill drain = BacklogDrainSplitter.drain(whole).drill();
    assertThat(drain.guards()).isEmpty();
    assertThat(drain.expect())
        .extracting(expected -> expected.that().text())
        .containsExactly("rebalances == 0");
    assertThat(DrillLoader.parse(BacklogDrainSplitter.drain(whole).recorded())).isEqualTo(drain);
    assertThat(DrillLoader.parse(BacklogDrainSplitter.backlog(whole).recorded()).phases())
        .extracting(Phase::name)
        .containsExactly("backlog");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          consumers                | KEY=A,B,C
          consumers=1,,2           | an empty value
          consumers=1,1            | a value twice
          consumers=1,many         | many
          groups.h.consumers=1,2   | unknown name "h"
          """)
  void aMistakeIsRefusedBeforeAnythingRuns(String vary, String message) {
    assertThatThrownBy(() -> sweep(1, null, vary))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }
}

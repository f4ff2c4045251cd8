package io.lagdrill.report.json;

import io.lagdrill.analysis.sweep.SweepPlan;
import io.lagdrill.analysis.sweep.SweepPoint;
import io.lagdrill.analysis.sweep.SweepRecommendation;
import io.lagdrill.analysis.sweep.SweepResults;
import io.lagdrill.analysis.sweep.SweepTrial;
import io.lagdrill.report.text.SweepText;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The content of {@code sweep.json}. The names of the components are its keys. */
public record SweepJson(
    int format,
    String drill,
    String verdict,
    String reason,
    int repeat,
    boolean sharedBacklog,
    @Nullable Double noise,
    @Nullable Point recommended,
    List<Point> points,
    List<Partitions> partitions,
    List<String> notes) {

  /** One point. Its figures are those of its run of median time. */
  public record Point(
      Map<String, String> settings,
      @Nullable String run,
      @Nullable Double recoverySeconds,
      @Nullable Double recoveryRate,
      @Nullable Double joinSeconds,
      Map<String, Double> canarySeconds,
      String verdict,
      @Nullable String reason,
      boolean recommended,
      List<Trial> runs) {}

  /** One run of a point. */
  public record Trial(
      String run, String verdict, @Nullable Double recoverySeconds, double joinSeconds) {}

  /** The partitions that one topic needs. */
  public record Partitions(
      String topic, int needed, double targetRate, double partitionRate, boolean reached) {}

  public static SweepJson of(SweepResults results) {
    SweepPlan sweep = results.sweep();
    SweepText text = new SweepText(results);
    return new SweepJson(
        1,
        sweep.drill().name(),
        results.verdict().key(),
        text.reason(),
        sweep.repeat(),
        sweep.whyNoSharedBacklog() == null,
        results.recommendation().map(SweepRecommendation::noise).orElse(null),
        results.recommendation().map(chosen -> point(chosen.recommended(), results)).orElse(null),
        sweep.points().stream().map(point -> point(point, results)).toList(),
        results.partitionSizings().stream()
            .map(sizing ->
                new Partitions(
                    sizing.topic(),
                    sizing.rule().partitions(),
                    sizing.targetRate(),
                    sizing.partitionRate(),
                    sizing.reached()))
            .toList(),
        text.notes());
  }

  private static Point point(SweepPoint point, SweepResults results) {
    return new Point(
        point.settings,
        point.medianTrial().map(SweepTrial::run).orElse(null),
        point.seconds().orElse(null),
        point.rate().orElse(null),
        point.medianTrial().map(SweepTrial::joinSeconds).orElse(null),
        point.medianTrial().map(SweepTrial::canaries).orElse(Map.of()),
        SweepText.status(point),
        point.whyNoPass().orElse(null),
        results.recommends(point),
        point.trials.stream()
            .map(trial ->
                new Trial(trial.run(), trial.verdict().key(), trial.seconds(), trial.joinSeconds()))
            .toList());
  }
}

package io.lagdrill.analysis.sweep;

import static java.util.stream.Collectors.joining;

import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.file.LoadedDrill;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One combination of the varied settings, and its runs so far. */
public final class SweepPoint {
  public final Map<String, String> settings;
  public final LoadedDrill loaded;
  public final List<SweepTrial> trials = new ArrayList<>();

  /** This says why the point's plan did not let it run, if it did not. */
  public @Nullable String refusal;

  SweepPoint(Map<String, String> settings, LoadedDrill loaded) {
    this.settings = settings;
    this.loaded = loaded;
  }

  public Drill drill() {
    return loaded.drill();
  }

  public String label() {
    return label(settings);
  }

  static String label(Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(setting -> setting.getKey() + "=" + setting.getValue())
        .collect(joining(" "));
  }

  /**
   * Returns the run of median time, or the slower of two. A run that never caught up is the
   * slowest.
   */
  public Optional<SweepTrial> medianTrial() {
    return trials.stream()
        .sorted(
            Comparator.comparing(
                SweepTrial::seconds, Comparator.nullsLast(Comparator.naturalOrder())))
        .skip(trials.size() / 2)
        .findFirst();
  }

  public Optional<Double> seconds() {
    return medianTrial().map(SweepTrial::seconds);
  }

  /**
   * Returns the backlog divided by the recovery time. Unlike a sustained rate, this is known for
   * any recovery.
   */
  public Optional<Double> rate() {
    return seconds()
        .filter(seconds -> seconds > 0)
        .map(seconds -> medianTrial().orElseThrow().backlog() / seconds);
  }

  public DoubleSummaryStatistics times() {
    return trials.stream()
        .flatMap(trial -> Stream.ofNullable(trial.seconds()))
        .mapToDouble(seconds -> seconds)
        .summaryStatistics();
  }

  /** Returns a run that did not pass, if there is one. */
  Optional<SweepTrial> firstNonPass() {
    return trials.stream().filter(trial -> trial.verdict() != Verdict.PASS).findFirst();
  }

  boolean passed() {
    return refusal == null && firstNonPass().isEmpty() && seconds().isPresent();
  }

  /** Returns the verdict of a run that did not pass, or else a pass. It is empty before any run. */
  public Optional<Verdict> verdict() {
    return trials.isEmpty()
        ? Optional.empty()
        : Optional.of(firstNonPass().map(SweepTrial::verdict).orElse(Verdict.PASS));
  }

  /** Returns why the point was refused or did not pass. */
  public Optional<String> whyNoPass() {
    return Optional.ofNullable(refusal).or(() -> firstNonPass().map(SweepTrial::reason));
  }

  /**
   * Returns what the point costs to run, in order of importance: consumers, connections,
   * partitions, and then any other number that is varied.
   */
  double[] cost() {
    Collection<Group> groups = drill().groups().values();
    return DoubleStream.concat(
            DoubleStream.of(
                groups.stream().mapToInt(Group::consumers).sum(),
                groups.stream()
                    .filter(Group::writesToDatabase)
                    .mapToInt(
                        group -> Objects.requireNonNullElse(group.sink().pool(), group.consumers()))
                    .sum(),
                drill().workload().topics().values().stream().mapToInt(Topic::partitions).sum()),
            settings.values().stream().mapToDouble(SweepPoint::figure))
        .toArray();
  }

  /**
   * Returns a value as a number. A word, such as a sink's mode, gives 0, so that all words cost the
   * same.
   */
  static double figure(String value) {
    try {
      return value.matches("(?i)max|.*/.*")
          ? Rate.parse(value).value()
          : (double) Count.parse(value).value();
    } catch (IllegalArgumentException noFigure) {
      return 0;
    }
  }
}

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
  final Map<String, String> settings;
  public final LoadedDrill loaded;
  public final List<SweepTrial> trials = new ArrayList<>();

  /** Why its plan did not let it run. */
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

  /** Its run of median time, the slower of two. One that never caught up is the slowest. */
  Optional<SweepTrial> typical() {
    return trials.stream()
        .sorted(
            Comparator.comparing(
                SweepTrial::seconds, Comparator.nullsLast(Comparator.naturalOrder())))
        .skip(trials.size() / 2)
        .findFirst();
  }

  public Optional<Double> seconds() {
    return typical().map(SweepTrial::seconds);
  }

  /**
   * The backlog over the recovery time, which unlike a sustained rate is known for any recovery.
   */
  public Optional<Double> rate() {
    return seconds()
        .filter(seconds -> seconds > 0)
        .map(seconds -> typical().orElseThrow().backlog() / seconds);
  }

  DoubleSummaryStatistics times() {
    return trials.stream()
        .flatMap(trial -> Stream.ofNullable(trial.seconds()))
        .mapToDouble(seconds -> seconds)
        .summaryStatistics();
  }

  /** A run that did not pass, if there is one. */
  Optional<SweepTrial> flawed() {
    return trials.stream().filter(trial -> trial.verdict() != Verdict.PASS).findFirst();
  }

  boolean passed() {
    return refusal == null && flawed().isEmpty() && seconds().isPresent();
  }

  String verdict() {
    return refusal != null
        ? "refused"
        : trials.isEmpty()
            ? "not run"
            : flawed().map(SweepTrial::verdict).orElse(Verdict.PASS).key();
  }

  /** Why it is no pass. */
  Optional<String> trouble() {
    return Optional.ofNullable(refusal).or(() -> flawed().map(SweepTrial::reason));
  }

  /**
   * What it takes to run, most telling first: consumers, connections, partitions, and then any
   * other figure that is varied.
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

  /** 0 for a word, such as a sink's mode, which costs what any other does. */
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

package io.lagdrill.analysis;

import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Dimension;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * One result of a run that is followed from quarter to quarter.
 *
 * @param group empty for a result of the whole run
 */
public record Measure(
    String key, String group, Dimension unit, Kind kind, Function<Facts, OptionalDouble> reading) {
  /** How a change in it is judged. */
  public enum Kind {
    /** Worse when longer, for backlogs of one size. */
    TIME,
    /** Worse when lower. */
    SPEED,
    /** Shown, and not judged. */
    CONTEXT
  }

  static List<Measure> of(Collection<String> groups) {
    List<Measure> all = new ArrayList<>();
    for (String group : groups) {
      all.add(
          new Measure(
              "recovery time", group, Dimension.SECONDS, Kind.TIME, facts -> time(facts, group)));
      all.add(
          new Measure(
              "sustained rate",
              group,
              Dimension.RATE,
              Kind.SPEED,
              facts -> facts.slowest(group).map(Recovery::rate).orElse(OptionalDouble.empty())));
    }
    all.add(context("peak lag", Dimension.COUNT, Facts::peakLag));
    all.add(context("peak db.qps", Dimension.RATE, Facts::peakQps));
    all.add(
        context(
            "peak broker.io_util",
            Dimension.SHARE,
            facts -> facts.measured().max(Signal.BROKER_IO_UTIL.key())));
    all.add(
        context(
            "produce latency, p99",
            Dimension.SECONDS,
            facts -> facts.total().load().latency().percentile(99)));
    all.add(
        context(
            "breaker opens",
            Dimension.COUNT,
            facts -> OptionalDouble.of((double) facts.breakerOpens())));
    all.add(
        context(
            "rebalances",
            Dimension.COUNT,
            facts -> OptionalDouble.of(facts.groups().stream().mapToInt(facts::rebalances).sum())));
    return all;
  }

  private static Measure context(String key, Dimension unit, Function<Facts, OptionalDouble> of) {
    return new Measure(key, "", unit, Kind.CONTEXT, of);
  }

  private static OptionalDouble time(Facts facts, String group) {
    return facts.slowest(group).stream()
        .filter(one -> one.caughtUp() && one.whole().disturbedBy() == null)
        .mapToDouble(Recovery::spent)
        .findFirst();
  }

  public String label() {
    return group.isEmpty() ? key : group + ": " + key;
  }

  public OptionalDouble in(Analysis run) {
    return reading.apply(run.facts());
  }
}

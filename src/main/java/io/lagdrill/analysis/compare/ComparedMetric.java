package io.lagdrill.analysis.compare;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Canary;
import io.lagdrill.engine.search.SearchStep;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * One result that a comparison follows from run to run.
 *
 * @param key the result's name in the comparison's JSON
 * @param group the group that it belongs to, or empty for a result of the whole run
 */
public record ComparedMetric(
    String key,
    String group,
    Dimension unit,
    Kind kind,
    Function<RunView, OptionalDouble> reading) {
  /** How a change in the metric is judged. */
  public enum Kind {
    /** A longer time is worse, provided that the backlogs have the same size. */
    TIME,
    /** A lower rate is worse. */
    SPEED,
    /** A much higher latency is worse. A percentile varies too much for the tolerance alone. */
    LATENCY,
    /** The metric is shown but not judged. */
    CONTEXT
  }

  static List<ComparedMetric> of(Collection<String> groups, Collection<String> canaries) {
    List<ComparedMetric> all = new ArrayList<>();
    for (String group : groups) {
      all.add(
          new ComparedMetric(
              "recovery time", group, Dimension.SECONDS, Kind.TIME, view -> time(view, group)));
      all.add(
          new ComparedMetric(
              "sustained rate",
              group,
              Dimension.RATE,
              Kind.SPEED,
              view -> view.slowest(group).map(view::rate).orElse(OptionalDouble.empty())));
    }
    all.add(
        new ComparedMetric(
            "safe rate",
            "",
            Dimension.RATE,
            Kind.SPEED,
            view -> view.confirmedStep().stream().mapToDouble(SearchStep::totalRate).findFirst()));
    for (String canary : canaries) {
      all.add(
          new ComparedMetric(
              Canary.signal(canary),
              "",
              Dimension.SECONDS,
              Kind.LATENCY,
              view ->
                  view.harm()
                      .canary(canary)
                      .map(CanaryResult::recovery)
                      .orElse(OptionalDouble.empty())));
    }
    all.add(context("peak lag", Dimension.COUNT, RunView::peakLag));
    all.add(context("peak db.qps", Dimension.RATE, RunView::peakQps));
    all.add(
        context(
            "peak broker.io_util",
            Dimension.SHARE,
            view -> view.outsideWarmUp().max(Signal.BROKER_IO_UTIL.key())));
    all.add(
        context(
            "produce latency, p99",
            Dimension.SECONDS,
            view -> view.total().load().latency().percentile(99)));
    all.add(
        context(
            "breaker opens",
            Dimension.COUNT,
            view -> OptionalDouble.of((double) view.breakerOpens())));
    all.add(
        context(
            "rebalances",
            Dimension.COUNT,
            view -> OptionalDouble.of(view.groups().stream().mapToInt(view::rebalances).sum())));
    return all;
  }

  private static ComparedMetric context(
      String key, Dimension unit, Function<RunView, OptionalDouble> reading) {
    return new ComparedMetric(key, "", unit, Kind.CONTEXT, reading);
  }

  private static OptionalDouble time(RunView view, String group) {
    return view.slowest(group).stream()
        .filter(one -> one.caughtUp() && one.allGroups().disturbedBy() == null)
        .mapToDouble(RecoveryResult::seconds)
        .findFirst();
  }

  public OptionalDouble in(Analysis run) {
    return reading.apply(run.view());
  }
}

package io.lagdrill.report.json;

import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.ResourceNeed;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.report.text.AdviceText;
import io.lagdrill.report.text.AssumptionText;
import io.lagdrill.report.text.CapacityText;
import io.lagdrill.report.text.LimitText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code capacity} object of {@code report.json}. Its keys and their order are a public format.
 */
record CapacityJson(
    double budgetSeconds,
    Limits overall,
    Map<String, Limits> groups,
    Figure diskLimit,
    Figure retentionLimit,
    @Nullable Curve curve,
    List<Need> needs,
    List<String> assumptions) {

  static CapacityJson of(CapacityEstimate capacity) {
    Map<String, Limits> groups = new LinkedHashMap<>();
    capacity
        .groups()
        .forEach((group, limits) ->
            groups.put(
                group,
                Limits.of(capacity.model().view(), limits, CapacityText.bottleneck(limits))));
    return new CapacityJson(
        capacity.budgetSeconds(),
        Limits.of(
            capacity.model().view(), capacity.overall(), CapacityText.overallBottleneck(capacity)),
        groups,
        Figure.of(capacity.disk()),
        Figure.of(capacity.retention()),
        capacity.curve().map(Curve::of).orElse(null),
        capacity.needs().stream().map(Need::of).toList(),
        AssumptionText.ofModel(capacity.model()));
  }

  record Limits(
      Figure drainRate,
      String boundBy,
      @Nullable String cause,
      @Nullable String advice,
      Figure largestBacklogStopped,
      Figure largestBacklogLive,
      Figure longestOutageSeconds,
      Figure softLandingSeconds) {

    static Limits of(RunView view, CapacityEstimate.Limits limits, String bottleneck) {
      DrainFit fit = limits.fit();
      return new Limits(
          Figure.of(limits.rate()),
          bottleneck,
          fit == null ? null : LimitText.of(view, fit),
          fit == null ? null : AdviceText.of(view, fit),
          Figure.of(limits.backlogStopped()),
          Figure.of(limits.backlogLive()),
          Figure.of(limits.longestOutage()),
          Figure.of(limits.stepCost()));
    }
  }

  record Curve(List<Double> backlogs, Map<String, List<Figure>> recoverySeconds) {
    static Curve of(CapacityEstimate.Curve curve) {
      Map<String, List<Figure>> seconds = new LinkedHashMap<>();
      curve
          .times()
          .forEach((traffic, times) ->
              seconds.put(CapacityText.traffic(traffic), times.stream().map(Figure::of).toList()));
      return new Curve(curve.backlogs(), seconds);
    }
  }

  record Need(String what, @Nullable String group, Figure needed, String now) {
    static Need of(ResourceNeed need) {
      return new Need(
          CapacityText.resource(need),
          need.group(),
          Figure.of(need.needed()),
          CapacityText.current(need));
    }
  }

  record Figure(double value, double low, double high, String basis, String text, String assumes) {
    static Figure of(CapacityFigure figure) {
      return new Figure(
          figure.value(),
          figure.low(),
          figure.high(),
          figure.basis().key(),
          CapacityText.value(figure),
          AssumptionText.of(figure.assumption()));
    }
  }
}

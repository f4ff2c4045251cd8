package io.lagdrill.report.json;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.ResourceNeed;
import io.lagdrill.report.html.Charts;
import io.lagdrill.report.text.AssumptionText;
import io.lagdrill.report.text.CapacityText;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code capacity} of {@code report.json}. */
final class CapacityJson {
  private CapacityJson() {}

  static Object of(CapacityEstimate capacity) {
    return JsonTree.of(
        "budget_seconds",
        capacity.budgetSeconds(),
        "overall",
        limits(capacity.overall(), CapacityText.overallBottleneck(capacity)),
        "groups",
        JsonTree.byName(
            capacity.groups().keySet(),
            name -> {
              CapacityEstimate.Limits limits = requireNonNull(capacity.groups().get(name));
              return limits(limits, CapacityText.bottleneck(limits));
            }),
        "disk_limit",
        figure(capacity.disk()),
        "retention_limit",
        figure(capacity.retention()),
        "curve",
        capacity.curve().map(CapacityJson::curve),
        "needs",
        capacity.needs().stream().map(CapacityJson::need).toList(),
        "assumptions",
        AssumptionText.ofModel(capacity.model()));
  }

  private static Object limits(CapacityEstimate.Limits limits, String bottleneck) {
    return JsonTree.of(
        "drain_rate", figure(limits.rate()),
        "bound_by", bottleneck,
        "largest_backlog_stopped", figure(limits.backlogStopped()),
        "largest_backlog_live", figure(limits.backlogLive()),
        "longest_outage_seconds", figure(limits.longestOutage()),
        "soft_landing_seconds", figure(limits.stepCost()));
  }

  private static Object curve(CapacityEstimate.Curve curve) {
    Map<String, Object> times = new LinkedHashMap<>();
    curve
        .times()
        .forEach(
            (traffic, figures) ->
                times.put(
                    CapacityText.traffic(traffic),
                    figures.stream().map(CapacityJson::figure).toList()));
    return JsonTree.of("backlogs", Charts.numbers(curve.backlogs()), "recovery_seconds", times);
  }

  private static Object need(ResourceNeed need) {
    return JsonTree.of(
        "what",
        CapacityText.resource(need),
        "group",
        need.group(),
        "needed",
        figure(need.needed()),
        "now",
        CapacityText.current(need));
  }

  private static Object figure(CapacityFigure figure) {
    return JsonTree.of(
        "value",
        figure.value(),
        "low",
        figure.low(),
        "high",
        figure.high(),
        "basis",
        figure.basis().key(),
        "text",
        CapacityText.value(figure),
        "assumes",
        AssumptionText.of(figure.assumption()));
  }
}

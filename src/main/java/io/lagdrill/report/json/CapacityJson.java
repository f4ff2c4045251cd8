package io.lagdrill.report.json;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.report.html.Charts;
import io.lagdrill.report.text.ReportFormats;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code capacity} of {@code report.json}. */
final class CapacityJson {
  private CapacityJson() {}

  static Object of(CapacityEstimate capacity) {
    return JsonTree.of(
        "budget_seconds", capacity.budget(),
        "overall", limits(capacity.overall()),
        "groups",
            JsonTree.byName(
                capacity.groups().keySet(),
                name -> limits(requireNonNull(capacity.groups().get(name)))),
        "disk_limit", figure(capacity.disk()),
        "retention_limit", figure(capacity.retention()),
        "curve", capacity.curve().map(CapacityJson::curve),
        "needs", capacity.needs().stream().map(CapacityJson::need).toList(),
        "assumptions", capacity.assumptions());
  }

  private static Object limits(CapacityEstimate.Limits limits) {
    return JsonTree.of(
        "drain_rate", figure(limits.rate()),
        "bound_by", limits.bound(),
        "largest_backlog_stopped", figure(limits.stopped()),
        "largest_backlog_live", figure(limits.live()),
        "longest_outage_seconds", figure(limits.outage()),
        "soft_landing_seconds", figure(limits.landing()));
  }

  private static Object curve(CapacityEstimate.Curve curve) {
    Map<String, Object> times = new LinkedHashMap<>();
    curve
        .times()
        .forEach(
            (traffic, figures) ->
                times.put(traffic, figures.stream().map(CapacityJson::figure).toList()));
    return JsonTree.of("backlogs", Charts.numbers(curve.backlogs()), "recovery_seconds", times);
  }

  private static Object need(CapacityEstimate.Need need) {
    return JsonTree.of(
        "what",
        need.what(),
        "group",
        need.group(),
        "needed",
        figure(need.figure()),
        "now",
        need.now());
  }

  private static Object figure(CapacityFigure figure) {
    return JsonTree.of(
        "value", figure.value(),
        "low", figure.low(),
        "high", figure.high(),
        "basis", figure.basis().key(),
        "text", ReportFormats.value(figure),
        "assumes", figure.assumes());
  }
}

package io.lagdrill.report;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.Capacity;
import io.lagdrill.analysis.Figure;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code capacity} of {@code report.json}. */
final class CapacityJson {
  private CapacityJson() {}

  static Object of(Capacity capacity) {
    return Tree.of(
        "budget_seconds", capacity.budget(),
        "overall", limits(capacity.overall()),
        "groups",
            Tree.byName(
                capacity.groups().keySet(),
                name -> limits(requireNonNull(capacity.groups().get(name)))),
        "disk_limit", figure(capacity.disk()),
        "retention_limit", figure(capacity.retention()),
        "curve", capacity.curve().map(CapacityJson::curve),
        "needs", capacity.needs().stream().map(CapacityJson::need).toList(),
        "assumptions", capacity.assumptions());
  }

  private static Object limits(Capacity.Limits limits) {
    return Tree.of(
        "drain_rate", figure(limits.rate()),
        "bound_by", limits.bound(),
        "largest_backlog_stopped", figure(limits.stopped()),
        "largest_backlog_live", figure(limits.live()),
        "longest_outage_seconds", figure(limits.outage()),
        "soft_landing_seconds", figure(limits.landing()));
  }

  private static Object curve(Capacity.Curve curve) {
    Map<String, Object> times = new LinkedHashMap<>();
    curve
        .times()
        .forEach(
            (traffic, figures) ->
                times.put(traffic, figures.stream().map(CapacityJson::figure).toList()));
    return Tree.of("backlogs", Charts.numbers(curve.backlogs()), "recovery_seconds", times);
  }

  private static Object need(Capacity.Need need) {
    return Tree.of(
        "what",
        need.what(),
        "group",
        need.group(),
        "needed",
        figure(need.figure()),
        "now",
        need.now());
  }

  private static Object figure(Figure figure) {
    return Tree.of(
        "value", figure.value(),
        "low", figure.low(),
        "high", figure.high(),
        "basis", figure.basis().key(),
        "text", Words.value(figure),
        "assumes", figure.assumes());
  }
}

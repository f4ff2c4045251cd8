package io.lagdrill.drill.file;

import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.Threshold;

/** Checks that the team's own signals are compared in a unit that they declare. */
final class SignalChecks {
  private SignalChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    for (int i = 0; i < drill.guards().size(); i++) {
      Guard.Condition when = drill.guards().get(i).when();
      requireUnit(drill, "guards." + i + ".when", when.signal(), when.threshold(), errors);
    }
    for (int i = 0; i < drill.expect().size(); i++) {
      if (drill.expect().get(i).that() instanceof Expectation.OfSignal claim) {
        requireUnit(drill, "expect." + i + ".that", claim.signal(), claim.threshold(), errors);
      }
    }
    drill
        .metrics()
        .signals()
        .forEach((name, signal) -> {
          errors.require(
              signal.http() == null || signal.unit() == null,
              "metrics.signals." + name + ".unit",
              "an http signal is a response time, and takes no unit");
          errors.require(
              drill.canaries().keySet().stream().map(Canary::signal).noneMatch(name::equals),
              "metrics.signals." + name,
              UnitParser.quote(name) + " is the signal of a canary");
        });
  }

  private static void requireUnit(
      Drill drill, String path, String name, Threshold threshold, ValidationErrors errors) {
    MetricsSpec.CustomSignal signal = drill.metrics().signals().get(name);
    errors.require(
        signal == null
            || signal.dimension() == threshold.dimension()
            || errors.isBroken("metrics.signals." + name),
        path,
        "the threshold has a unit, and lagdrill does not know what the query of %s gives. Declare it, as in metrics.signals.%s.unit: %s, or compare with a bare number"
            .formatted(name, name, examples(threshold.dimension())));
  }

  private static String examples(Dimension dimension) {
    return switch (dimension) {
      case SECONDS -> "ms or s";
      case SHARE -> "percent or ratio";
      case BYTES -> "B or MB";
      case RATE -> "/s or /min";
      case BYTE_RATE -> "B/s or MB/s";
      case COUNT, NUMBER -> "count";
    };
  }
}

package io.lagdrill.report.json;

import io.lagdrill.analysis.run.Harm;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The parts of {@code report.json} about the servers' other users. The components' names are its
 * keys.
 */
final class HarmJson {
  private HarmJson() {}

  /** One entry of {@code canaries}. The latencies are 99th percentiles. */
  record CanaryJson(
      OptionalDouble baselineSeconds,
      OptionalDouble recoverySeconds,
      OptionalDouble worstSeconds,
      OptionalDouble limitSeconds,
      long requests,
      long errors,
      @Nullable Boolean withinLimit) {}

  /** One of the team's own signals, or one group that kept up. */
  record ChangeJson(
      String signal, OptionalDouble baseline, OptionalDouble recovery, OptionalDouble highest) {}

  static Map<String, CanaryJson> canaries(Harm harm) {
    Map<String, CanaryJson> all = new LinkedHashMap<>();
    harm.canaries()
        .forEach(one ->
            all.put(
                one.name(),
                new CanaryJson(
                    one.baseline(),
                    one.recovery(),
                    one.worstWindow(),
                    one.limit(),
                    one.requests(),
                    one.errors(),
                    one.withinLimit())));
    return all;
  }

  static Map<String, ChangeJson> changes(List<Harm.Change> changes) {
    Map<String, ChangeJson> all = new LinkedHashMap<>();
    changes.forEach(one ->
        all.put(
            one.name(), new ChangeJson(one.signal(), one.before(), one.during(), one.highest())));
    return all;
  }
}

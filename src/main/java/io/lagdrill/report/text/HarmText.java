package io.lagdrill.report.text;

import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.Harm;
import io.lagdrill.analysis.run.HarmPeriods;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Puts into words what the recoveries did to the servers' other users. */
public final class HarmText {
  private static final String WORST_WINDOW = "the worst " + Canary.WINDOW_SECONDS + "s";

  private HarmText() {}

  /**
   * Returns the sentence about the canaries that stands at the top of a report, if any saw a
   * recovery.
   */
  public static Optional<String> conclusion(RunView view) {
    Harm harm = view.harm();
    List<String> changes =
        harm.canaries().stream()
            .filter(canary -> canary.recovery().isPresent())
            .map(canary -> canary.name() + " " + change(canary) + limit(canary))
            .toList();
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The canaries' latency (p99) "
                + (view.drill().search().isPresent()
                    ? "at the safe rate: "
                    : "during the recovery: ")
                + String.join("; ", changes)
                + ".");
  }

  private static String change(CanaryResult canary) {
    return canary.baseline().isEmpty()
        ? "was " + latency(canary, canary.recovery())
        : "went from %s to %s"
            .formatted(latency(canary, canary.baseline()), latency(canary, canary.recovery()));
  }

  private static String limit(CanaryResult canary) {
    if (canary.limit().isEmpty()) {
      return "";
    }
    String limit = HumanFormat.seconds(canary.limit().getAsDouble());
    return canary.brokeLimit()
        ? ", and broke its limit of %s with %s in %s"
            .formatted(limit, latency(canary, canary.worstWindow()), WORST_WINDOW)
        : ", within its limit of " + limit;
  }

  /** Formats a latency. One at the timeout means that over 1% of the requests failed. */
  public static String latency(CanaryResult canary, OptionalDouble seconds) {
    return canary.errors() > 0 && seconds.orElse(0) >= Seconds.of(canary.canary().timeout())
        ? "over 1% failing"
        : ReportFormats.of(Dimension.SECONDS, seconds);
  }

  static String observed(CanaryResult canary) {
    return latency(canary, canary.worstWindow()) + " in " + WORST_WINDOW + failures(canary);
  }

  static String overLimit(CanaryResult canary) {
    return "the canary %s broke its limit of %s with %s%s"
        .formatted(
            canary.name(),
            HumanFormat.seconds(canary.limit().orElseThrow()),
            observed(canary),
            canary.baseline().isEmpty()
                ? ""
                : canary.isOverLimit(canary.baseline())
                    ? ", and was over it before the backlog too, with "
                        + latency(canary, canary.baseline())
                    : ", against " + latency(canary, canary.baseline()) + " before the backlog");
  }

  static String evidence(CanaryResult canary) {
    return "the p99 of "
        + canary.name()
        + " "
        + change(canary)
        + " during the recovery"
        + limit(canary)
        + failures(canary);
  }

  static String advice(CanaryResult canary) {
    if (canary.isOverLimit(canary.baseline())) {
      return "It misses its limit without any backlog, so mend that first, or give it a limit that"
          + " it can meet.";
    }
    if (canary.limit().isEmpty()) {
      return "Ask its owners what they accept, and set that as its limit. `lagdrill safe-rate` then"
          + " finds the highest drain rate that keeps it.";
    }
    return canary.brokeLimit()
        ? "Run `lagdrill safe-rate` on this drill to find the highest drain rate that keeps the"
            + " limit, and cap the consumers at it."
        : "Nothing needs to change while its owners accept that. Before you drain faster, find the"
            + " highest safe rate with `lagdrill safe-rate`.";
  }

  private static String failures(CanaryResult canary) {
    return canary.recoveryErrors() == 0
        ? ""
        : " (" + HumanFormat.countOf(canary.recoveryErrors(), "request") + " failed)";
  }

  /** Says what a canary does, such as "SQL, 50/s". */
  public static String workload(Canary canary) {
    return (canary.kafka() != null ? "Kafka" : canary.sql() != null ? "SQL" : "HTTP")
        + ", "
        + HumanFormat.rate(canary.perSecond());
  }

  /** Says what "before" means in a run's tables. */
  public static String baseline(HarmPeriods periods) {
    String length = HumanFormat.wholeSeconds(periods.baseline().to() - periods.baseline().from());
    return switch (periods.kind()) {
      case IDLE -> "\"Before\" is the last " + length + " in which only the canaries ran.";
      case QUIET_PHASES ->
          "\"Before\" is the last " + length + " of the phases ahead of the backlog.";
      case BACKLOG ->
          "The drill has no quiet phase, so \"before\" is the "
              + length
              + " ahead of the first recovery.";
    };
  }

  /** Returns the headings and a row for each canary, or nothing if there is none. */
  public static List<List<String>> canaryTable(Harm harm) {
    List<List<String>> rows = new ArrayList<>();
    for (CanaryResult canary : harm.canaries()) {
      rows.add(
          List.of(
              canary.name(),
              workload(canary.canary()),
              latency(canary, canary.baseline()),
              latency(canary, canary.recovery()),
              latency(canary, canary.worstWindow()),
              canary.limit().isEmpty() ? "none" : HumanFormat.seconds(canary.limit().getAsDouble()),
              HumanFormat.exact(canary.errors())));
    }
    if (!rows.isEmpty()) {
      rows.add(
          0,
          List.of(
              "canary",
              "workload",
              "p99 before",
              "p99 during",
              "worst " + Canary.WINDOW_SECONDS + "s",
              "limit",
              "errors"));
    }
    return rows;
  }
}

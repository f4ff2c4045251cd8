package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.Assumption;
import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes the sentences about capacity that stand at the top of a report. */
public final class CapacityConclusions {
  private CapacityConclusions() {}

  /** Answers the outage question, if the drill asks it. */
  public static Optional<String> outage(CapacityEstimate capacity) {
    RunView view = capacity.model().view();
    Duration outage = view.drill().forecast().outage();
    if (view.smoke() || outage == null) {
      return Optional.empty();
    }
    return Optional.of(
        capacity
            .outage()
            .map(forecast -> new ForecastText(forecast).headline())
            .orElseGet(() ->
                "This run cannot say whether the pipeline survives an outage of %s: %s."
                    .formatted(
                        HumanFormat.duration(outage),
                        AssumptionText.of(capacity.overall().rate().assumption()))));
  }

  /** Names what limited the slowest group, and what to change first, if that was measured. */
  public static Optional<String> limit(CapacityEstimate capacity) {
    RunView view = capacity.model().view();
    return Optional.ofNullable(capacity.overall().fit())
        .filter(fit -> !view.smoke())
        .map(fit ->
            "The drain rate%s was limited by %s. %s"
                .formatted(
                    capacity.groups().size() == 1 ? "" : " of " + fit.group(),
                    LimitText.of(view, fit),
                    AdviceText.of(view, fit)));
  }

  /**
   * Returns the sentences that follow the outage's. There are none for a smoke run, or if capacity
   * was not measured.
   */
  public static List<String> of(CapacityEstimate capacity) {
    RunView view = capacity.model().view();
    CapacityEstimate.Limits overall = capacity.overall();
    String limit = limit(capacity).orElse(null);
    if (limit == null) {
      return List.of();
    }
    boolean oneGroup = capacity.groups().size() == 1;
    String neverCatchesUp = (oneGroup ? "the group" : "at least one group") + " never catches up";
    List<String> sentences = new ArrayList<>(List.of(limit));
    AssumptionText.ofDisturbances(view).ifPresent(sentences::add);

    CapacityFigure stopped = overall.backlogStopped();
    sentences.add(
        stopped.kind() == CapacityFigure.Kind.NEVER_CATCHES_UP
            ? "Even with producers stopped, " + neverCatchesUp + "."
            : "With producers stopped, "
                + largestBacklog(
                    stopped, "the " + HumanFormat.seconds(capacity.budgetSeconds()) + " budget")
                + ".");

    CapacityFigure live = overall.backlogLive();
    String traffic =
        "With normal traffic (%s) still arriving"
            .formatted(HumanFormat.rate(view.drill().workload().normalPerSecond()));
    if (live.kind() == CapacityFigure.Kind.NEVER_CATCHES_UP) {
      sentences.add(
          "%s, %s, so producers must be held back after any outage."
              .formatted(traffic, neverCatchesUp));
    } else if (live.kind() == CapacityFigure.Kind.NUMBER) {
      sentences.add(
          "%s, %s%s."
              .formatted(
                  traffic, largestBacklog(live, "the budget"), outage(overall.longestOutage())));
    }

    if (view.drill().forecast().budget() == null) {
      sentences.add(
          "The largest backlogs, the longest outage and the needs rest on the drill's own budget of %s. %s"
              .formatted(
                  HumanFormat.seconds(capacity.budgetSeconds()),
                  view.drill().forecast().outage() == null
                      ? "To ask what the business needs, set forecast.outage and forecast.budget,"
                          + " or give the forecast command an --outage."
                      : "forecast.budget replaces it."));
    }
    return List.copyOf(sentences);
  }

  private static String largestBacklog(CapacityFigure backlog, String budget) {
    String figure = "a backlog of about " + CapacityText.value(backlog);
    String range = " (" + CapacityText.rangeAndBasis(backlog) + ")";
    if (backlog.assumption() == Assumption.Fixed.LIMITED_BY_DISK) {
      return "the disks of the drill's brokers are full at " + figure + range;
    }
    return backlog.assumption() == Assumption.Fixed.LIMITED_BY_RETENTION
        ? "retention deletes unread messages beyond " + figure + range
        : figure + " recovers within " + budget + range;
  }

  private static String outage(CapacityFigure outage) {
    return outage.kind() == CapacityFigure.Kind.NUMBER
        ? ", and consumers can be down for about %s (%s)"
            .formatted(CapacityText.value(outage), CapacityText.rangeAndBasis(outage))
        : "";
  }
}

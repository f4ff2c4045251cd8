package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.CapacityFigure;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.List;

/** Writes the sentences about capacity that stand at the top of a report. */
public final class CapacityConclusions {
  private CapacityConclusions() {}

  /** Returns the sentences. There are none for a smoke run, or if capacity was not measured. */
  public static List<String> of(CapacityEstimate capacity) {
    RunView view = capacity.model().view();
    CapacityEstimate.Limits overall = capacity.overall();
    DrainFit slowest = overall.fit();
    if (view.smoke() || slowest == null) {
      return List.of();
    }
    boolean oneGroup = capacity.groups().size() == 1;
    String neverCatchesUp = (oneGroup ? "the group" : "at least one group") + " never catches up";
    List<String> sentences = new ArrayList<>();
    sentences.add(
        "The drain rate%s was limited by %s."
            .formatted(oneGroup ? "" : " of " + slowest.group(), bottleneck(slowest)));

    CapacityFigure stopped = overall.backlogStopped();
    sentences.add(
        stopped.kind() == CapacityFigure.Kind.NEVER_CATCHES_UP
            ? "Even with producers stopped, " + neverCatchesUp + "."
            : "With producers stopped, a backlog of about %s recovers within the %s budget (%s)."
                .formatted(
                    CapacityText.value(stopped),
                    HumanFormat.seconds(capacity.budgetSeconds()),
                    CapacityText.rangeAndBasis(stopped)));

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
          "%s, a backlog of about %s recovers within the budget (%s)%s."
              .formatted(
                  traffic,
                  CapacityText.value(live),
                  CapacityText.rangeAndBasis(live),
                  outage(overall.longestOutage())));
    }
    return sentences;
  }

  private static String bottleneck(DrainFit fit) {
    List<String> guards =
        fit.guards().stream().map(guard -> '"' + guard.when().text() + '"').distinct().toList();
    return guards.isEmpty()
        ? CapacityText.bottleneck(fit.bottleneck())
        : "the guard " + String.join(" or ", guards);
  }

  private static String outage(CapacityFigure outage) {
    return outage.kind() == CapacityFigure.Kind.NUMBER
        ? ", and consumers can be down for about %s (%s)"
            .formatted(CapacityText.value(outage), CapacityText.rangeAndBasis(outage))
        : "";
  }
}

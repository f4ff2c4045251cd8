package io.lagdrill.analysis.capacity;

import io.lagdrill.core.unit.Dimension;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How much more backlog the system could take, and what it needs to meet its recovery budget.
 *
 * @param model the model that the figures come from, whose fitted rates are their assumptions
 * @param budgetSeconds the time within which a backlog must recover
 * @param overall the limits of all groups together, where a backlog is the largest lag of any group
 * @param disk the backlog that fills the brokers' disks
 * @param retention the backlog at which unread messages are deleted
 * @param outage the answer for {@code forecast.outage}, if the drill has one and the model is
 *     usable
 */
public record CapacityEstimate(
    RecoveryModel model,
    double budgetSeconds,
    Map<String, Limits> groups,
    Limits overall,
    CapacityFigure disk,
    CapacityFigure retention,
    Optional<Forecast> outage,
    Optional<Curve> curve,
    List<ResourceNeed> needs) {

  /**
   * The limits of one group, or of all groups together.
   *
   * @param fit the drain of the group, or of the slowest one; null if it was not measured
   * @param backlogStopped the largest backlog within the budget, disk and retention, with producers
   *     stopped
   * @param backlogLive the same under normal traffic
   * @param longestOutage the time for which consumers can be down under normal traffic
   * @param stepCost the time that the steps add to the drill's recovery
   */
  public record Limits(
      CapacityFigure rate,
      @Nullable DrainFit fit,
      CapacityFigure backlogStopped,
      CapacityFigure backlogLive,
      CapacityFigure longestOutage,
      CapacityFigure stepCost) {

    static Limits notMeasured(Assumption.MissingData reason) {
      CapacityFigure count = CapacityFigure.notMeasured(Dimension.COUNT, reason);
      CapacityFigure time = CapacityFigure.notMeasured(Dimension.SECONDS, reason);
      return new Limits(
          CapacityFigure.notMeasured(Dimension.RATE, reason), null, count, count, time, time);
    }
  }

  /**
   * Recovery time as a function of the backlog.
   *
   * @param drillBacklog the drill's own backlog, which is one of {@code backlogs}
   * @param times for each kind of traffic, the slowest group's time at each backlog
   */
  public record Curve(
      List<Double> backlogs, double drillBacklog, Map<Traffic, List<CapacityFigure>> times) {}

  /** The traffic that arrives during a recovery on the curve. */
  public enum Traffic {
    STOPPED,
    NORMAL,
    AS_IN_DRILL
  }
}

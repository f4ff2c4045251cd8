package io.lagdrill.analysis.capacity;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How much more the system could take.
 *
 * @param budget seconds within which a backlog must recover
 * @param overall a backlog is that of the group furthest behind
 * @param disk the backlog that fills the brokers' disks
 * @param retention the backlog at which unread messages are deleted
 */
public record CapacityEstimate(
    double budget,
    Map<String, Limits> groups,
    Limits overall,
    CapacityFigure disk,
    CapacityFigure retention,
    Optional<Curve> curve,
    List<Need> needs,
    List<String> assumptions) {
  /**
   * Of one group, or of all.
   *
   * @param bound what set its pace
   * @param stopped the largest backlog that recovers within budget with producers stopped
   * @param live the same under normal traffic
   * @param outage for how long consumers can be down under normal traffic
   * @param landing the seconds that the steps add to the drill's recovery
   */
  public record Limits(
      CapacityFigure rate,
      String bound,
      CapacityFigure stopped,
      CapacityFigure live,
      CapacityFigure outage,
      CapacityFigure landing) {}

  /**
   * Recovery time against backlog.
   *
   * @param drilled the drill's own backlog, which is one of them
   * @param times for each kind of traffic, the slowest group's time at each backlog
   */
  public record Curve(
      List<Double> backlogs, double drilled, Map<String, List<CapacityFigure>> times) {}

  /**
   * Something that production needs to meet the budget.
   *
   * @param group null for what all groups share
   * @param now what there is
   */
  public record Need(String what, @Nullable String group, CapacityFigure figure, String now) {}
}

package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.Workload;
import java.util.HashMap;
import java.util.Map;

/**
 * The settings of a group that can change while the drill runs.
 *
 * @param maxRate the rate limit in messages a second, infinite for no limit
 */
public record GroupSettings(int consumers, double maxRate, SinkSpec sink) {

  static GroupSettings of(Drill drill, String name) {
    Group group = drill.group(name);
    return new GroupSettings(
        group.consumers(),
        perSecond(drill, name, requireNonNullElse(group.maxRate(), Rate.MAX)),
        group.sink());
  }

  /**
   * Converts a group's rate into messages a second. A percentage refers to the normal traffic on
   * the topics that the group reads.
   */
  public static double perSecond(Drill drill, String group, Rate rate) {
    Workload workload = drill.workload();
    double share = drill.shareOf(group, workload.shares());
    return share == 0
        ? workload.perSecond(rate, workload.shares())
        : rate.perSecond(workload.normalPerSecond() * share, meanBytes(drill, group));
  }

  /** Returns the mean size of the messages that a group reads, or 1 if its topics get none. */
  static double meanBytes(Drill drill, String group) {
    Map<String, Double> shares = new HashMap<>(drill.workload().shares());
    shares.keySet().retainAll(drill.topicsOf(group));
    double share = drill.shareOf(group, shares);
    return share == 0 ? 1 : drill.workload().meanBytes(shares) / share;
  }
}

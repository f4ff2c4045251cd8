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
 * @param maxRate messages a second, infinite for no limit
 */
public record GroupSettings(int consumers, double maxRate, SinkSpec sink) {

  static GroupSettings of(Drill drill, String name) {
    Group group = drill.group(name);
    return new GroupSettings(
        group.consumers(),
        perSecond(drill, name, requireNonNullElse(group.maxRate(), Rate.MAX)),
        group.sink());
  }

  /** A rate of one group in messages a second; a share is one of the traffic that it reads. */
  public static double perSecond(Drill drill, String group, Rate rate) {
    Workload workload = drill.workload();
    Map<String, Double> own = new HashMap<>(workload.shares());
    own.keySet().retainAll(drill.topicsOf(group));
    double share = drill.shareOf(group, own);
    return share == 0
        ? workload.perSecond(rate, workload.shares())
        : rate.perSecond(workload.normalPerSecond() * share, workload.meanBytes(own) / share);
  }
}

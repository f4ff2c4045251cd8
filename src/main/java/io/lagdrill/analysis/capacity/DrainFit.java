package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.simulation.SimulatedCluster;
import java.util.List;

/**
 * How fast one group drains, as fitted to one of its recoveries. Rates are messages a second.
 *
 * @param consumerShares the share of the messages of each consumer that had any
 * @param rows the seconds that the fit uses; empty if the group caught up too soon to show a rate
 * @param guards if a guard was the bottleneck, those that can have set the cap; otherwise empty
 * @param rate the group's rate with all of its consumers busy
 * @param uncappedRate the same rate without the cap that limited it, if one did
 * @param maxConsumerRate the highest rate of a single consumer
 * @param startupSeconds the time lost to joining the group and to warming up
 * @param contention the rate that the group loses for each message a second that others drain
 * @param soloRate the group's rate while no other group drains
 */
public record DrainFit(
    RecoveryResult recovery,
    PartitionDistribution distribution,
    List<Double> consumerShares,
    SeriesSlice rows,
    Bottleneck bottleneck,
    List<Guard> guards,
    double rate,
    double uncappedRate,
    double maxConsumerRate,
    double startupSeconds,
    double contention,
    double soloRate) {

  public String group() {
    return recovery.group();
  }

  /** Returns whether the rate was measured. If it was not, it is only a lower bound. */
  boolean measured() {
    return rows.size() > 0;
  }

  /**
   * Returns the group for a simulation in which its consumers have these shares. If a shared
   * resource was the bottleneck, only the fast estimate assumes that added consumers add speed.
   */
  SimulatedCluster.Consumers toConsumers(List<Double> shares, SpeedEstimate estimate) {
    double speed = estimate.speedFactor(bottleneck);
    boolean scales = !bottleneck.isSharedResource() || estimate == SpeedEstimate.FAST;
    double factor =
        speed * (scales ? Math.max(1, (double) shares.size() / consumerShares.size()) : 1);
    return new SimulatedCluster.Consumers(
        shares,
        maxConsumerRate * speed,
        soloRate * factor,
        startupSeconds,
        contention * speed,
        uncappedRate * factor);
  }
}

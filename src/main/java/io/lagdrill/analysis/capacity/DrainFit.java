package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.simulation.SimulatedCluster;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * How fast one group drains, as fitted to one of its recoveries. Rates are messages a second, at
 * the end of the fitted seconds.
 *
 * @param consumerShares the share of the messages of each consumer that had any
 * @param rows the seconds that the fit uses; empty if the group caught up too soon to show a rate
 * @param bottleneck what to change first
 * @param rateBottleneck what set the rate while all consumers were busy
 * @param guards if a guard was the bottleneck, those that can have set the cap; otherwise empty
 * @param rate the group's rate with all of its consumers busy and warmed up
 * @param rates the limits that the simulation takes
 * @param startupSeconds the time lost to joining the group and to warming up
 */
public record DrainFit(
    RecoveryResult recovery,
    PartitionDistribution distribution,
    List<Double> consumerShares,
    SeriesSlice rows,
    Bottleneck bottleneck,
    Bottleneck rateBottleneck,
    List<Guard> guards,
    double rate,
    Rates rates,
    double startupSeconds,
    SpeedCurve curve) {

  /**
   * What a group can drain when no cap holds it.
   *
   * @param uncapped its rate beside the other groups
   * @param solo its rate while no other group drains
   * @param consumer the highest rate of a single consumer
   * @param contention the rate that it loses for each message a second that the others drain
   */
  record Rates(double uncapped, double solo, double consumer, double contention) {}

  public String group() {
    return recovery.group();
  }

  /** Returns whether the rate was measured. If it was not, it is only a lower bound. */
  boolean measured() {
    return rows.size() > 0;
  }

  /** Returns the share by which the rate of another run may differ. */
  public double spread() {
    return rateBottleneck.isCap() ? Spread.OF_A_SETTING.share() : curve.spread().share();
  }

  /**
   * Returns the group for a simulation in which its consumers have these shares. If a shared
   * resource was the bottleneck, only the fast estimate assumes that added consumers add speed.
   */
  SimulatedCluster.Consumers toConsumers(
      List<Double> shares, SpeedEstimate estimate, DoubleUnaryOperator speed) {
    boolean scales = !rateBottleneck.isSharedResource() || estimate == SpeedEstimate.FAST;
    double factor = scales ? Math.max(1, (double) shares.size() / consumerShares.size()) : 1;
    return new SimulatedCluster.Consumers(
        shares,
        rates.consumer,
        rates.solo * factor,
        startupSeconds,
        rates.contention,
        rates.uncapped * factor,
        speed);
  }
}

package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.engine.simulation.SimulatedCluster;
import java.util.List;

/**
 * How fast one group drains, read from a recovery. Rates are messages a second.
 *
 * @param rows the seconds that it stands on; none if the group was done too soon to have a rate
 * @param rate with all of its consumers at work
 * @param free the same without the cap that held it, if one did
 * @param each the most that one consumer does
 * @param delay seconds lost to joining and to coming up to speed
 * @param crowding what its rate falls by for each message that other groups drain
 * @param alone its rate with no other group draining
 */
public record DrainFit(
    RecoveryResult recovery,
    PartitionDistribution distribution,
    List<Double> lanes,
    SeriesSlice rows,
    Bottleneck bottleneck,
    double rate,
    double free,
    double each,
    double delay,
    double crowding,
    double alone) {
  /** Without that, its rate is only the least that it can do. */
  boolean measured() {
    return rows.size() > 0;
  }

  /**
   * The group in a model.
   *
   * @param speed 1 for as fast as it was measured
   * @param scales whether added consumers are taken to add speed even to a saturated group
   */
  SimulatedCluster.Consumers consumers(List<Double> dealt, double speed, boolean scales) {
    double growth = (double) dealt.size() / lanes.size();
    double factor = speed * (bottleneck.saturated() && !scales ? 1 : Math.max(1, growth));
    return new SimulatedCluster.Consumers(
        dealt, each * speed, alone * factor, delay, crowding * speed, free * factor);
  }
}

package io.lagdrill.engine.simulation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/**
 * The limits of a simulated cluster. Rates are messages a second, and infinite for no limit.
 *
 * @param loadLimit the most that the brokers accept
 * @param drainLimit the most that the brokers serve to all groups together
 * @param databaseLimit the most that all groups together can write to the database
 * @param offsetsPerMessage the offsets that each committed message takes. Lag counts offsets, so
 *     aborted transactions raise this above 1.
 */
public record SimulatedCluster(
    double loadLimit,
    double drainLimit,
    double databaseLimit,
    Map<String, Consumers> groups,
    Signals signals,
    double offsetsPerMessage) {

  /** Creates a cluster on which no transaction is aborted. */
  public SimulatedCluster(
      double loadLimit,
      double drainLimit,
      double databaseLimit,
      Map<String, Consumers> groups,
      Signals signals) {
    this(loadLimit, drainLimit, databaseLimit, groups, signals, 1);
  }

  /** Creates a cluster without signals on which each group drains at a fixed rate of its own. */
  public static SimulatedCluster ofRates(
      double loadLimit, Map<String, Double> drainRates, double offsetsPerMessage) {
    Map<String, Consumers> groups = new HashMap<>();
    drainRates.forEach((name, rate) -> groups.put(name, Consumers.draining(rate)));
    double noLimit = Double.POSITIVE_INFINITY;
    return new SimulatedCluster(
        loadLimit, noLimit, noLimit, groups, Signals.NONE, offsetsPerMessage);
  }

  /**
   * The consumers of one group.
   *
   * @param consumerShares each consumer's share of the group's messages; the busiest one finishes
   *     last
   * @param consumerLimit the most that one consumer drains
   * @param groupLimit the most that all of them drain
   * @param joinSeconds the time that the group takes to form after it was stopped
   * @param crowding how far {@code groupLimit} falls for each message that other groups drain
   * @param minGroupLimit the rate below which crowding cannot push {@code groupLimit}
   * @param speed gives the factor on all of these rates, once the group has drained so many
   *     messages
   */
  public record Consumers(
      List<Double> consumerShares,
      double consumerLimit,
      double groupLimit,
      double joinSeconds,
      double crowding,
      double minGroupLimit,
      DoubleUnaryOperator speed) {
    /** Creates a group that neither other groups nor its own rows slow down. */
    public Consumers(
        List<Double> consumerShares, double consumerLimit, double groupLimit, double joinSeconds) {
      this(consumerShares, consumerLimit, groupLimit, joinSeconds, 0, groupLimit, drained -> 1);
    }

    /** Returns the most that the group drains while the other groups drain at a rate. */
    double capacity(double otherGroupsRate) {
      return Math.max(minGroupLimit, groupLimit - crowding * otherGroupsRate);
    }

    /** Creates a group whose only limit is its total rate. */
    public static Consumers draining(double perSecond) {
      return new Consumers(List.of(1.0), perSecond, perSecond, 0);
    }
  }

  /**
   * The rates of one tick.
   *
   * @param drain each group's rate
   * @param database the part of the drain that was written to the database
   */
  public record Flow(double elapsed, double load, Map<String, Double> drain, double database) {
    public double drained() {
      return drain.values().stream().mapToDouble(rate -> rate).sum();
    }
  }

  /** Computes the signals other than lag and client rates. NaN means that a source is silent. */
  @FunctionalInterface
  public interface Signals {
    Signals NONE = flow -> Map.of();

    Map<String, Double> valuesFor(Flow flow);
  }
}

package io.lagdrill.engine.simulation;

import java.util.List;
import java.util.Map;

/**
 * What a simulated cluster can do. Rates are messages a second, infinite for no limit.
 *
 * @param loadLimit the most that it takes in
 * @param drainLimit the most that it serves to all groups together
 * @param databaseLimit the most that the groups which write to the database manage together
 */
public record SimulatedCluster(
    double loadLimit,
    double drainLimit,
    double databaseLimit,
    Map<String, Consumers> groups,
    Signals signals) {

  /**
   * One group.
   *
   * @param lanes each consumer's share of the group's messages; the largest sets the time
   * @param each the most that one consumer drains
   * @param together the most that they drain between them
   * @param joinSeconds time taken to form the group after it was stopped
   * @param crowding what {@code together} falls by for each message that other groups drain
   * @param least what is left of it however much they drain
   */
  public record Consumers(
      List<Double> lanes,
      double each,
      double together,
      double joinSeconds,
      double crowding,
      double least) {
    /** A group that others do not slow. */
    public Consumers(List<Double> lanes, double each, double together, double joinSeconds) {
      this(lanes, each, together, joinSeconds, 0, together);
    }

    double beside(double others) {
      return Math.max(least, together - crowding * others);
    }

    /** Consumers with equal shares that are only limited together. */
    public static Consumers draining(double perSecond) {
      return new Consumers(List.of(1.0), perSecond, perSecond, 0);
    }
  }

  /**
   * What moved in one second.
   *
   * @param drain by group
   * @param database the part of the drain that was written to the database
   */
  public record Flow(double elapsed, double load, Map<String, Double> drain, double database) {
    public double drained() {
      return drain.values().stream().mapToDouble(rate -> rate).sum();
    }
  }

  /** The signals that are not lag or a client's rate. NaN stands for a source gone quiet. */
  @FunctionalInterface
  public interface Signals {
    Signals NONE = flow -> Map.of();

    Map<String, Double> under(Flow flow);
  }
}

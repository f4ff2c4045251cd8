package io.lagdrill.engine;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SinkSpec;
import java.util.Map;
import java.util.OptionalDouble;

/** What lagdrill's own messages add to a signal, where that is known before any reading. */
final class SignalContribution {
  /** BEGIN, the checkpoint's UPDATE, and COMMIT. */
  private static final double STATEMENTS_A_TRANSACTION = 3;

  private SignalContribution() {}

  /** What a message a second of load adds to a signal. */
  static OptionalDouble ofLoad(Drill drill, Signal signal, Map<String, Double> shares) {
    return switch (signal) {
      case LOAD_RATE -> OptionalDouble.of(1);
      case LOAD_BYTES -> OptionalDouble.of(drill.workload().meanBytes(shares));
      default -> OptionalDouble.empty();
    };
  }

  /**
   * What a message a second of a group's drain adds to a signal. For a `sql` sink it is the least
   * that it adds, since the team's statement may write many rows, or be tried again.
   *
   * @param line about as much as the group may add, which decides how large its batches are
   */
  static OptionalDouble ofDrain(
      Drill drill, Signal signal, String group, SinkSpec sink, double line) {
    double bytes = meanBytes(drill, group);
    double largest = Math.max(1, Math.min(sink.transactionRows(), sink.transactionBytes() / bytes));
    double underCap = Math.min(largest, sink.transactionRows(line));
    return switch (signal) {
      case DRAIN_RATE -> OptionalDouble.of(1);
      case DRAIN_BYTES -> OptionalDouble.of(bytes);
      case DB_ROWS -> OptionalDouble.of(1 + 1 / underCap);
      case DB_TPS -> OptionalDouble.of(1 / largest);
      case DB_QPS ->
          OptionalDouble.of(
              sink.mode().sendsStatementPerMessage()
                  ? 1 + STATEMENTS_A_TRANSACTION / underCap
                  : (1 + STATEMENTS_A_TRANSACTION) / largest);
      default -> OptionalDouble.empty();
    };
  }

  private static double meanBytes(Drill drill, String group) {
    Map<String, Double> shares = drill.workload().shares();
    shares.keySet().retainAll(drill.topicsOf(group));
    double share = drill.shareOf(group, shares);
    return share == 0 ? 1 : drill.workload().meanBytes(shares) / share;
  }
}

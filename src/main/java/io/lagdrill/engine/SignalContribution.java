package io.lagdrill.engine;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SinkSpec;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * Computes what lagdrill's own messages add to a signal, for the signals where that is known
 * without a reading.
 */
final class SignalContribution {
  /** Each transaction also runs BEGIN, the checkpoint's UPDATE and COMMIT. */
  private static final double OVERHEAD_STATEMENTS = 3;

  private SignalContribution() {}

  /** Returns what one message a second of load adds to a signal, or empty if that is unknown. */
  static OptionalDouble ofLoad(Drill drill, Signal signal, Map<String, Double> shares) {
    return switch (signal) {
      case LOAD_RATE -> OptionalDouble.of(1);
      case LOAD_BYTES -> OptionalDouble.of(drill.workload().meanBytes(shares));
      default -> OptionalDouble.empty();
    };
  }

  /**
   * Returns what one message a second of a group's drain adds to a signal, or empty if that is
   * unknown. For a `sql` sink this is a lower bound, because the user's statement may write many
   * rows or be retried.
   *
   * @param signalBudget roughly how much the group may add, which determines its batch size
   */
  static OptionalDouble ofDrain(
      Drill drill, Signal signal, String group, SinkSpec sink, double signalBudget) {
    double bytes = GroupSettings.meanBytes(drill, group);
    double maxBatchRows =
        Math.max(1, Math.min(sink.transactionRows(), sink.transactionBytes() / bytes));
    double cappedBatchRows = Math.min(maxBatchRows, sink.transactionRows(signalBudget));
    return switch (signal) {
      case DRAIN_RATE -> OptionalDouble.of(1);
      case DRAIN_BYTES -> OptionalDouble.of(bytes);
      case DB_ROWS -> OptionalDouble.of(1 + 1 / cappedBatchRows);
      case DB_TPS -> OptionalDouble.of(1 / maxBatchRows);
      case DB_QPS ->
          OptionalDouble.of(
              sink.mode().sendsStatementPerMessage()
                  ? 1 + OVERHEAD_STATEMENTS / cappedBatchRows
                  : (1 + OVERHEAD_STATEMENTS) / maxBatchRows);
      default -> OptionalDouble.empty();
    };
  }
}

package io.lagdrill.drill;

import org.jspecify.annotations.Nullable;

/** A group's {@code sink}, which says how its messages are written to Postgres. */
public record SinkSpec(
    @Setting(defaultValue = "batch", value = "How messages are written.") SinkMode mode,
    @Setting(
            min = "1",
            max = "1M",
            defaultValue = "200",
            value = "Messages a transaction in `batch` and `sql` modes.")
        int batch,
    @Setting(
            min = "1",
            max = "2000",
            value = "Connections in the pool. Left out, one for each consumer.")
        @Nullable Integer pool,
    @Setting(defaultValue = "full", value = "`digest` stores a checksum in place of each value.")
        Payload payload,
    @Setting(
            max = "1e10",
            defaultValue = "0",
            scaled = true,
            value = "Rows that the table holds before the drill begins.")
        long prefill,
    @Setting("In `sql` mode, a script that creates the tables inside the run's schema.")
        @Nullable String setup,
    @Setting("In `sql` mode, what is run for each message, with parameters such as `:key`.")
        @Nullable String statement) {

  private static final double MAX_BATCH_SECONDS = 0.05;

  /** Returns a copy with new values for the settings that {@code ctl set} can change. */
  public SinkSpec tuned(SinkMode newMode, int newBatch, @Nullable Integer newPool) {
    return new SinkSpec(newMode, newBatch, newPool, payload, prefill, setup, statement);
  }

  /** Returns the maximum number of messages in one transaction. */
  public int transactionRows() {
    return switch (mode.batching()) {
      case ONE_MESSAGE -> 1;
      case CONFIGURED -> batch;
      case BULK -> 20_000;
    };
  }

  /**
   * Returns that maximum under a cap on the group's rate. Large batches would make the rate bursty.
   */
  public int transactionRows(double cap) {
    return (int) Math.max(1, Math.min(transactionRows(), cap * MAX_BATCH_SECONDS));
  }

  /** A transaction takes no more messages once their values come to so many bytes. */
  public int transactionBytes() {
    return (bulk() ? 4 : 8) * 1024 * 1024;
  }

  /** Returns whether the sink writes as fast as it can, and so models no ordinary consumer. */
  public boolean bulk() {
    return mode.batching() == SinkMode.Batching.BULK;
  }

  /** The form in which a row stores the message's value. */
  public enum Payload {
    FULL,
    DIGEST
  }
}

package io.lagdrill.drill;

import io.lagdrill.unit.Share;
import java.time.Duration;

/** The workload's {@code transactions}. */
public record Transactions(
    @Setting(least = "1", most = "1M", or = "1000", value = "The most messages in one.") int size,
    @Setting(least = "1ms", most = "2s", or = "100ms", value = "The longest that one stays open.")
        Duration interval,
    @Setting(
            most = "90%",
            or = "0%",
            value = "The share that is aborted. Their messages come on top of the rate.")
        Share abort) {

  /** Aborted transactions for each one committed. */
  public double abortsPerCommit() {
    return abort.value() / (1 - abort.value());
  }
}

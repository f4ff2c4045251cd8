package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import java.time.Duration;

/** The workload's {@code transactions}, which makes the producers transactional. */
public record TransactionSpec(
    @Setting(min = "1", max = "1M", defaultValue = "1000", value = "The most messages in one.")
        int size,
    @Setting(
            min = "1ms",
            max = "2s",
            defaultValue = "100ms",
            value = "The longest that one stays open.")
        Duration interval,
    @Setting(
            max = "90%",
            defaultValue = "0%",
            value = "The share that is aborted. Their messages come on top of the rate.")
        Share abort) {

  /** Returns the number of aborted transactions for each committed one. */
  public double abortsPerCommit() {
    return abort.value() / (1 - abort.value());
  }
}

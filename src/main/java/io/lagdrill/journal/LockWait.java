package io.lagdrill.journal;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A lock that a group's sink was seen waiting for. The journal stores it under these names.
 *
 * @param event Postgres's wait event, such as {@code transactionid} or {@code relation}
 * @param table the table, or the tables that it can be; null if Postgres named none
 * @param holder the group whose session held the lock, or null if it was no session of the drill
 * @param samples how often it was seen
 */
public record LockWait(
    String group, String event, @Nullable String table, @Nullable String holder, long samples) {
  /**
   * Returns whether the lock is on a row. A writer waits for a row by waiting for its transaction.
   */
  public boolean onRow() {
    return Set.of("transactionid", "tuple", "spectoken").contains(event);
  }

  public LockWait withSamples(long count) {
    return new LockWait(group, event, table, holder, count);
  }
}

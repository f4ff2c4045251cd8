package io.lagdrill.runtime.drain;

import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What became of the messages of one batch of a `sql` sink, other than being stored. */
final class StatementOutcomes {
  /** Why the database refused each message that it did refuse. */
  final Map<Delivery, String> rejected = new HashMap<>();

  /** The messages whose statement changed no row. */
  final Set<Delivery> unchanged = new HashSet<>();

  /** Whether Postgres has said, for every statement, how many rows it changed. */
  boolean counted;

  StatementOutcomes(boolean counted) {
    this.counted = counted;
  }

  /** Takes in the answers to statements that succeeded. */
  void note(List<Delivery> messages, int[] changedRows) {
    for (int i = 0; i < changedRows.length && counted; i++) {
      counted = changedRows[i] != Statement.SUCCESS_NO_INFO;
      if (changedRows[i] == 0) {
        unchanged.add(messages.get(i));
      }
    }
  }
}

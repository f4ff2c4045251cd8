package io.lagdrill.infra.postgres;

import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tracks the messages of one {@link UserSqlSink} batch that were rejected or changed no row. */
final class StatementOutcomes {
  /** Maps each rejected message to the database's error. */
  final Map<SinkMessage, String> rejected = new HashMap<>();

  /** The messages whose statement changed no row. */
  final Set<SinkMessage> unchanged = new HashSet<>();

  /** This is true while Postgres has reported an update count for every statement. */
  boolean counted;

  StatementOutcomes(boolean counted) {
    this.counted = counted;
  }

  /** Adds the update counts of a JDBC batch that succeeded. */
  void addUpdateCounts(List<SinkMessage> messages, int[] changedRows) {
    for (int i = 0; i < changedRows.length && counted; i++) {
      counted = changedRows[i] != Statement.SUCCESS_NO_INFO;
      if (changedRows[i] == 0) {
        unchanged.add(messages.get(i));
      }
    }
  }
}

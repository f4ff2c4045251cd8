package io.lagdrill.infra.postgres;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link UserSqlSink}'s receipts for the audit, because the user's tables do not identify
 * the messages.
 *
 * @param checkCancelled is called for each receipt, and stops the scan by throwing
 */
public record ReceiptScan(PostgresAccess postgres, String table, Runnable checkCancelled) {

  /**
   * Counts the messages that have a receipt but left no row.
   *
   * @param rejected the messages that the database rejected
   * @param unchanged the messages whose statement changed no row, or null if Postgres did not say
   * @param rejection the most common reason for a rejection, or null if there was none
   */
  public record Summary(long rejected, @Nullable Long unchanged, @Nullable String rejection) {}

  /** Passes every message that has a receipt to the collector. */
  public Summary read(ScannedMessageHandler collector) throws SQLException {
    long rejected = 0;
    long unchanged = 0;
    boolean counted = true;
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(TableScan.SCAN_TIMEOUTS);
      statement.setFetchSize(10_000);
      try (ResultSet rows =
          statement.executeQuery(
              "SELECT producer, topic, partition, first_sequence, last_sequence, first_ordinal, last_ordinal, intact, rejection IS NOT NULL, %s FROM %s"
                  .formatted(hasUnchanged(statement) ? "unchanged" : "NULL::integer", table))) {
        while (rows.next()) {
          checkCancelled.run();
          int origin = rows.getInt(1);
          int topic = rows.getInt(2);
          int partition = rows.getInt(3);
          long first = rows.getLong(4);
          long last = rows.getLong(5);
          long firstOrdinal = rows.getLong(6);
          boolean intact = rows.getBoolean(8);
          // A receipt's messages were written in order, so only the outer ordinals matter.
          for (long sequence = first; sequence < last; sequence++) {
            collector.add(origin, topic, partition, sequence, firstOrdinal, intact);
          }
          collector.add(origin, topic, partition, last, rows.getLong(7), intact);
          rejected += rows.getBoolean(9) ? 1 : 0;
          unchanged += rows.getInt(10);
          counted &= !rows.wasNull();
        }
      }
      return new Summary(
          rejected, counted ? unchanged : null, rejected == 0 ? null : commonestReason(statement));
    }
  }

  /** Returns whether the table has the column {@code unchanged}, which a run of format 1 lacks. */
  private boolean hasUnchanged(Statement statement) throws SQLException {
    try (ResultSet column =
        statement.executeQuery(
            "SELECT FROM pg_attribute WHERE attname = 'unchanged' AND attrelid = '"
                + table
                + "'::regclass")) {
      return column.next();
    }
  }

  private String commonestReason(Statement statement) throws SQLException {
    try (ResultSet reason = statement.executeQuery(commonestReasonSql(table))) {
      reason.next();
      return reason.getString(1);
    }
  }

  /** Postgres ends some errors with the value at fault, which is cut off so that they group. */
  private static String commonestReasonSql(String table) {
    return ("SELECT regexp_replace(rejection, '^ERROR: |: \".*$', '', 'g') FROM %s WHERE rejection"
            + " IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1")
        .formatted(table);
  }
}

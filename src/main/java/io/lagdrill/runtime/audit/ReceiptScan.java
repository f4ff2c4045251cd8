package io.lagdrill.runtime.audit;

import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Reads the receipts of a `sql` sink, since the team's own tables carry no identity. */
record ReceiptScan(PostgresAccess postgres, Ledger ledger, String table, Runnable checkCancelled) {
  /** Postgres ends some reasons with the value at fault, which would make each reason unique. */
  private static final String COMMONEST_REASON =
      "SELECT regexp_replace(rejection, '^ERROR: |: \".*$', '', 'g') FROM %s WHERE rejection IS NOT"
          + " NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1";

  /**
   * Every message that has a receipt.
   *
   * @param rejected those that were set aside
   * @param unchanged those whose statement changed no row; null if Postgres did not say
   * @param rejection the most common reason for setting one aside
   */
  record Receipted(
      FoundMessages found, long rejected, @Nullable Long unchanged, @Nullable String rejection) {}

  Receipted read() throws SQLException {
    FoundMessages found = new FoundMessages(ledger);
    long rejected = 0;
    long unchanged = 0;
    boolean counted = true;
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(TableScan.SETTINGS);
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
          // A receipt's messages were written in order, so only its ends' ordinals matter.
          for (long sequence = first; sequence < last; sequence++) {
            found.add(origin, topic, partition, sequence, firstOrdinal, intact);
          }
          found.add(origin, topic, partition, last, rows.getLong(7), intact);
          rejected += rows.getBoolean(9) ? 1 : 0;
          unchanged += rows.getInt(10);
          counted &= !rows.wasNull();
        }
      }
      return new Receipted(
          found,
          rejected,
          counted ? unchanged : null,
          rejected == 0 ? null : commonestReason(statement));
    }
  }

  /** The receipts of a run of format 1 lack that column. */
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
    try (ResultSet reason = statement.executeQuery(COMMONEST_REASON.formatted(table))) {
      reason.next();
      return reason.getString(1);
    }
  }
}

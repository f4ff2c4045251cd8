package io.lagdrill.audit;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.protocol.Ledger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Reads the receipts of a `sql` sink, since the team's own tables carry no identity. */
record ReceiptScan(PostgresAccess postgres, Ledger ledger, String table, Runnable checkCancelled) {
  /** Every message that has a receipt, and how many of those were set aside. */
  record Receipted(Found found, long rejected) {}

  Receipted read() throws SQLException {
    Found found = new Found(ledger);
    long rejected = 0;
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(TableScan.SETTINGS);
      statement.setFetchSize(10_000);
      try (ResultSet rows =
          statement.executeQuery(
              "SELECT producer, topic, partition, first_sequence, last_sequence, first_ordinal,"
                  + " last_ordinal, intact, rejection IS NOT NULL FROM "
                  + table)) {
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
        }
      }
    }
    return new Receipted(found, rejected);
  }
}

package io.lagdrill.infra.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A lock that blocks writes to a table. It lasts as long as the connection that holds it. */
public final class TableLock {
  private static final int QUERY_TIMEOUT_SECONDS = 30;

  private final PostgresAccess postgres;
  private final String table;
  private final String applicationName;
  private @Nullable Connection connection;

  /** The {@code applicationName} must be unique: a later process finds the lock's session by it. */
  public TableLock(PostgresAccess postgres, String table, String applicationName) {
    this.postgres = postgres;
    this.table = table;
    this.applicationName = applicationName;
  }

  /** Takes the lock. The server releases it by itself after {@code maxHold}. */
  public void acquire(Duration maxHold) throws SQLException {
    connection = postgres.dataSource(applicationName).getConnection();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(QUERY_TIMEOUT_SECONDS);
      statement.execute(
          "SET LOCAL idle_in_transaction_session_timeout = "
              + Math.min(Integer.MAX_VALUE, maxHold.toMillis()));
      statement.execute("LOCK TABLE " + table + " IN SHARE MODE");
    }
  }

  /** Releases the lock, even if an earlier process took it. */
  public void release() throws SQLException {
    if (connection != null) {
      connection.close();
    } else {
      PostgresSessions.terminateAll(postgres, applicationName);
    }
  }
}

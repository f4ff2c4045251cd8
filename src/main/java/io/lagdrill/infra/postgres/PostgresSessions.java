package io.lagdrill.infra.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;

/** Terminates lagdrill's own sessions. That needs no privilege, as they belong to the same user. */
public final class PostgresSessions {
  private static final String TERMINATE =
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
          + " AND application_name = left(?, 63) AND usename = session_user";

  private PostgresSessions() {}

  /** Terminates every session with an application name. Each such name contains the run's id. */
  public static void terminateAll(PostgresAccess postgres, String applicationName)
      throws SQLException {
    try (Connection connection = postgres.connect();
        PreparedStatement end = connection.prepareStatement(TERMINATE)) {
      end.setQueryTimeout(10);
      end.setString(1, applicationName);
      end.execute();
    }
  }

  /**
   * Terminates the sessions with that name and one of these pids that are still in a transaction.
   */
  public static void terminateInTransaction(
      Connection connection, String applicationName, Collection<Integer> pids) throws SQLException {
    try (PreparedStatement end =
        connection.prepareStatement(TERMINATE + " AND pid = ANY (?) AND xact_start IS NOT NULL")) {
      end.setString(1, applicationName);
      end.setArray(2, connection.createArrayOf("integer", pids.toArray()));
      end.execute();
    }
  }
}

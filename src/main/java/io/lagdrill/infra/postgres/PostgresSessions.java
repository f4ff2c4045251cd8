package io.lagdrill.infra.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;

/** Ends sessions of lagdrill's own on the server, which any user may do to theirs. */
public final class PostgresSessions {
  private static final String END =
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
          + " AND application_name = left(?, 63) AND usename = session_user";

  private PostgresSessions() {}

  /** All that go by a name, which holds the run's id. */
  public static void endAll(PostgresAccess postgres, String application) throws SQLException {
    try (Connection connection = postgres.connect();
        PreparedStatement end = connection.prepareStatement(END)) {
      end.setQueryTimeout(10);
      end.setString(1, application);
      end.execute();
    }
  }

  /** Those of them that have one of some process ids and are still inside a transaction. */
  public static void end(Connection connection, String application, Collection<Integer> pids)
      throws SQLException {
    try (PreparedStatement end =
        connection.prepareStatement(END + " AND pid = ANY (?) AND xact_start IS NOT NULL")) {
      end.setString(1, application);
      end.setArray(2, connection.createArrayOf("integer", pids.toArray()));
      end.execute();
    }
  }
}

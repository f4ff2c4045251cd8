package io.lagdrill.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Statements on the shared Postgres, as its superuser. */
public final class TestSql {
  private TestSql() {}

  public static void execute(String sql) throws SQLException {
    try (Connection connection = TestServers.shared().servers().postgres().connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The first column of the first row. */
  public static long number(String query) throws SQLException {
    try (Connection connection = TestServers.shared().servers().postgres().connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }
}

package io.lagdrill.probe;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.clients.PostgresAccess;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * A probe's connection, opened when it is needed and again after any error. Each query is a
 * read-only transaction that is rolled back: statistics stand still inside a transaction, and a
 * commit would count in {@code db.tps}.
 */
final class Queries implements AutoCloseable {
  private final PostgresAccess postgres;
  private final Duration timeout;
  private final String application;
  private @Nullable Connection connection;

  /** What is made of a query's rows. */
  interface Rows<T> {
    T read(ResultSet rows) throws SQLException;
  }

  Queries(PostgresAccess postgres, Duration timeout) {
    this(postgres, timeout, "lagdrill-probe");
  }

  Queries(PostgresAccess postgres, Duration timeout, String application) {
    this.application = application;
    this.postgres = postgres;
    this.timeout = timeout;
  }

  <T> T run(String sql, Rows<T> reader) throws SQLException {
    int seconds = (int) Math.min(3600, Math.max(1, timeout.toSeconds()));
    try {
      if (connection == null) {
        connection = postgres.dataSource(application).getConnection();
        connection.setNetworkTimeout(Runnable::run, (seconds + 2) * 1000);
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
      }
      try (Statement statement = connection.createStatement()) {
        statement.setQueryTimeout(seconds);
        statement.setFetchSize(10_000);
        try (ResultSet rows = statement.executeQuery(sql)) {
          return reader.read(rows);
        }
      } finally {
        if (!connection.isClosed()) {
          connection.rollback();
        }
      }
    } catch (SQLException e) {
      if (!refused(e)) {
        close();
      }
      throw e;
    }
  }

  /** The first value of a query, unless it is null. */
  OptionalDouble number(String sql) throws SQLException {
    return run(sql, rows -> rows.next() ? number(rows, 1) : OptionalDouble.empty());
  }

  static OptionalDouble number(ResultSet rows, int column) throws SQLException {
    double value = rows.getDouble(column);
    return rows.wasNull() ? OptionalDouble.empty() : OptionalDouble.of(value);
  }

  /** Whether this server, for this user, gives a number for the query. */
  boolean answers(String sql) throws SQLException {
    try {
      return number(sql).isPresent();
    } catch (SQLException e) {
      if (refused(e)) {
        return false;
      }
      throw e;
    }
  }

  /** A missing object, privilege or feature, as opposed to trouble with the connection. */
  private static boolean refused(SQLException error) {
    return requireNonNullElse(error.getSQLState(), "").matches("(42|55|0A|XX).*");
  }

  @Override
  public void close() {
    try (Connection closing = connection) {
      connection = null;
    } catch (SQLException alreadyBroken) {
      // Nothing was open on it.
    }
  }
}

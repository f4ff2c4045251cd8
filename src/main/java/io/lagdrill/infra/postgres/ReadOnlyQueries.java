package io.lagdrill.infra.postgres;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Runs monitoring queries on a connection that is opened on demand, and again after it breaks. Each
 * query is a read-only transaction that is rolled back, because statistics do not change inside a
 * transaction and a commit would count in {@code db.tps}.
 */
public final class ReadOnlyQueries implements AutoCloseable {
  private final PostgresAccess postgres;
  private final Duration timeout;
  private final String applicationName;
  private @Nullable Connection connection;

  /** Converts a query's rows to a value. */
  interface RowReader<T> {
    T read(ResultSet rows) throws SQLException;
  }

  public ReadOnlyQueries(PostgresAccess postgres, Duration timeout) {
    this(postgres, timeout, "lagdrill-probe");
  }

  public ReadOnlyQueries(PostgresAccess postgres, Duration timeout, String applicationName) {
    this.applicationName = applicationName;
    this.postgres = postgres;
    this.timeout = timeout;
  }

  <T> T run(String sql, RowReader<T> reader) throws SQLException {
    int seconds = (int) Math.min(3600, Math.max(1, timeout.toSeconds()));
    try {
      if (connection == null) {
        connection = postgres.dataSource(applicationName).getConnection();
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
      if (!isQueryRejected(e)) {
        close();
      }
      throw e;
    }
  }

  /** Returns the first column of the query's first row, or empty if it is missing or null. */
  public OptionalDouble number(String sql) throws SQLException {
    return run(sql, rows -> rows.next() ? number(rows, 1) : OptionalDouble.empty());
  }

  static OptionalDouble number(ResultSet rows, int column) throws SQLException {
    double value = rows.getDouble(column);
    return rows.wasNull() ? OptionalDouble.empty() : OptionalDouble.of(value);
  }

  /** Returns whether the server accepts the query from this user and answers it with a number. */
  boolean returnsNumber(String sql) throws SQLException {
    try {
      return number(sql).isPresent();
    } catch (SQLException e) {
      if (isQueryRejected(e)) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Returns whether an object, privilege or feature is missing, as opposed to a broken connection.
   */
  private static boolean isQueryRejected(SQLException error) {
    return requireNonNullElse(error.getSQLState(), "").matches("(42|55|0A|XX).*");
  }

  @Override
  public void close() {
    try (Connection closing = connection) {
      connection = null;
    } catch (SQLException alreadyBroken) {
      // No transaction was open, so nothing is lost.
    }
  }
}

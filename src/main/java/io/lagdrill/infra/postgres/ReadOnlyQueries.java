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
 * A probe's connection, opened when it is needed and again after any error. Each query is a
 * read-only transaction that is rolled back: statistics stand still inside a transaction, and a
 * commit would count in {@code db.tps}.
 */
public final class ReadOnlyQueries implements AutoCloseable {
  private final PostgresAccess postgres;
  private final Duration timeout;
  private final String application;
  private @Nullable Connection connection;

  /** What is made of a query's rows. */
  public interface RowReader<T> {
    T read(ResultSet rows) throws SQLException;
  }

  public ReadOnlyQueries(PostgresAccess postgres, Duration timeout) {
    this(postgres, timeout, "lagdrill-probe");
  }

  public ReadOnlyQueries(PostgresAccess postgres, Duration timeout, String application) {
    this.application = application;
    this.postgres = postgres;
    this.timeout = timeout;
  }

  public <T> T run(String sql, RowReader<T> reader) throws SQLException {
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
  public OptionalDouble number(String sql) throws SQLException {
    return run(sql, rows -> rows.next() ? number(rows, 1) : OptionalDouble.empty());
  }

  public static OptionalDouble number(ResultSet rows, int column) throws SQLException {
    double value = rows.getDouble(column);
    return rows.wasNull() ? OptionalDouble.empty() : OptionalDouble.of(value);
  }

  /** Whether this server, for this user, gives a number for the query. */
  public boolean answers(String sql) throws SQLException {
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

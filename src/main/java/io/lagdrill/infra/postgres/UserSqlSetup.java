package io.lagdrill.infra.postgres;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.RunNames;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs the user's {@code setup} inside the run's schema, and checks that their statement can be
 * prepared. It rejects SQL that names an object to change outside the schema, but it cannot see
 * what a function will do when it is called.
 */
final class UserSqlSetup {
  /** This runs on a second connection, which can still see the relations that the setup dropped. */
  private static final String LOCKED_RELATIONS =
      """
      SELECT c.oid::regclass::text FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
      WHERE l.pid = ?::int AND l.mode <> 'AccessShareLock'
        AND c.relnamespace::regnamespace::text NOT IN ('pg_catalog', 'pg_toast')
      ORDER BY c.relkind <> 'r'\
      """;

  private static final String CHANGED_OUTSIDE_SCHEMA =
      """
      SELECT space::regnamespace::text || name FROM (
        SELECT xmin, relnamespace, '.' || relname FROM pg_class
        UNION ALL SELECT xmin, pronamespace, '.' || proname FROM pg_proc
        UNION ALL SELECT xmin, typnamespace, '.' || typname FROM pg_type
        UNION ALL SELECT xmin, oid, '' FROM pg_namespace) AS changed (by, space, name)
      WHERE by::text::bigint = txid_current() % 4294967296
        AND space::regnamespace::text NOT IN (?, 'pg_toast')\
      """;

  private UserSqlSetup() {}

  /** Returns SQL that puts the run's schema first on the search path for one transaction. */
  static String searchPathSql(RunNames names) {
    return "SELECT set_config('search_path', concat_ws(',', '%s', nullif(current_setting('search_path'), '')), true)"
        .formatted(names.schema());
  }

  /**
   * The user's SQL for one sink or canary.
   *
   * @param path the section of the drill file that holds it
   * @param statementKey the key of the statement in that section
   */
  record UserSql(String path, @Nullable String setup, String statementKey, String statement) {}

  /** Runs the setup and the checks without committing, so that rejected SQL leaves no trace. */
  static void setUp(Connection connection, PostgresAccess postgres, RunNames names, UserSql sql)
      throws SQLException {
    String path = sql.path() + ".";
    String part = "setup";
    try (Statement statement = connection.createStatement();
        Connection observer = postgres.connect()) {
      statement.execute(searchPathSql(names) + "; SET LOCAL lock_timeout = '1s'");
      if (sql.setup() != null) {
        // Inside a DO block, the script cannot commit.
        firstValue(connection, "SELECT set_config('lagdrill.setup', ?, true)", sql.setup());
        statement.execute("DO $$ BEGIN EXECUTE current_setting('lagdrill.setup'); END $$");
        requireNoOutsideChanges(connection, observer, names, path + part);
      }
      part = sql.statementKey();
      try (PreparedStatement prepared =
          connection.prepareStatement(NamedStatement.parse(sql.statement()).sql())) {
        prepared.getParameterMetaData();
      }
      requireNoOutsideChanges(connection, observer, names, path + part);
    } catch (SQLException e) {
      throw new UsageException(
          "Postgres refuses " + path + part + ": " + DrillException.rootCause(e), e);
    }
  }

  private static void requireNoOutsideChanges(
      Connection connection, Connection observer, RunNames names, String setting)
      throws SQLException {
    String pid = firstValue(connection, "SELECT pg_backend_pid()").orElseThrow();
    Optional<String> outside = firstValue(observer, LOCKED_RELATIONS, pid);
    if (outside.isEmpty()) {
      outside = firstValue(connection, CHANGED_OUTSIDE_SCHEMA, names.schema());
    }
    if (outside.isPresent()) {
      throw new UsageException(
          "%s would change %s, which is outside the run's schema. Create what it needs in setup, under names without a schema. Nothing was changed."
              .formatted(setting, outside.get()));
    }
  }

  private static Optional<String> firstValue(Connection connection, String sql, String... values)
      throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        query.setString(i + 1, values[i]);
      }
      try (ResultSet rows = query.executeQuery()) {
        return rows.next() ? Optional.ofNullable(rows.getString(1)) : Optional.empty();
      }
    }
  }
}

package io.lagdrill.infra.postgres;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.SecretRedactor;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/**
 * The limits and privileges of a database that the plan checks before a drill starts.
 *
 * @param freeConnections the connections left under the tightest of the server's, the database's
 *     and the user's limits
 * @param pooled whether the connection goes through a pooler, which has limits of its own
 */
public record PostgresLimits(
    int freeConnections, boolean pooled, boolean mayCreate, boolean readOnly, boolean durable) {
  private static final String QUERY =
      """
      SELECT least(
               current_setting('max_connections')::int
                 - CASE WHEN rolsuper THEN 0 ELSE current_setting('superuser_reserved_connections')::int END
                 - (SELECT sum(numbackends) FROM pg_stat_database),
               CASE WHEN NOT rolsuper THEN nullif(datconnlimit, -1)
                 - (SELECT count(*) FROM pg_stat_activity a WHERE a.datid = d.oid) END,
               CASE WHEN NOT rolsuper THEN nullif(rolconnlimit, -1)
                 - (SELECT count(*) FROM pg_stat_activity a WHERE a.usesysid = r.oid) END) + 1,
             pg_backend_pid(),
             has_database_privilege(current_database(), 'CREATE'),
             current_setting('transaction_read_only')::boolean,
             %s
      FROM pg_roles r, pg_database d
      WHERE rolname = session_user AND datname = current_database()
      """
          .formatted(PostgresSettings.IS_DURABLE);

  public static PostgresLimits read(PostgresAccess postgres) {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(10);
      try (ResultSet row = statement.executeQuery(QUERY)) {
        row.next();
        return new PostgresLimits(
            row.getInt(1),
            row.getInt(2) != connection.unwrap(PGConnection.class).getBackendPID(),
            row.getBoolean(3),
            row.getBoolean(4),
            row.getBoolean(5));
      }
    } catch (SQLException e) {
      throw new UsageException(
          "Postgres at %s: cannot read its limits: %s"
              .formatted(
                  postgres.address(),
                  SecretRedactor.redact(DrillException.rootCause(e), postgres.secrets())),
          e);
    }
  }
}

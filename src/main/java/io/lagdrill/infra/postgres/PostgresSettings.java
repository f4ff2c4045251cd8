package io.lagdrill.infra.postgres;

import io.lagdrill.core.error.DrillException;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The server settings that a report shows.
 *
 * @param durable whether a commit survives a crash of the server
 * @param bufferBytes {@code shared_buffers}
 * @param cacheBytes {@code effective_cache_size}, which says how much the host can cache in all
 */
public record PostgresSettings(
    String version, boolean durable, int maxConnections, long bufferBytes, long cacheBytes) {
  /** An SQL condition that holds if no setting gives up durability for speed. */
  static final String IS_DURABLE =
      """
      'off' NOT IN (current_setting('fsync'), current_setting('synchronous_commit'),
                    current_setting('full_page_writes'))
      """;

  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  public static PostgresSettings read(PostgresAccess postgres) {
    try (ReadOnlyQueries queries = new ReadOnlyQueries(postgres, TIMEOUT)) {
      return queries.run(
          """
          SELECT split_part(current_setting('server_version'), ' ', 1), %s,
                 current_setting('max_connections')::int,
            pg_size_bytes(current_setting('shared_buffers')),
            pg_size_bytes(current_setting('effective_cache_size'))
          """
              .formatted(IS_DURABLE),
          row -> {
            row.next();
            return new PostgresSettings(
                row.getString(1), row.getBoolean(2), row.getInt(3), row.getLong(4), row.getLong(5));
          });
    } catch (SQLException e) {
      throw new DrillException(
          "could not read the settings of Postgres at " + postgres.address(), e);
    }
  }
}

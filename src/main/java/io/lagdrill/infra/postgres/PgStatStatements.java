package io.lagdrill.infra.postgres;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads from the pg_stat_statements extension how often each statement has run. */
public final class PgStatStatements implements AutoCloseable {
  /**
   * The extension's entries at one moment.
   *
   * @param serverTime that moment in seconds, on the server's clock, or 0 if there are no entries
   * @param calls the count of each entry, by its user, database and query id
   */
  public record Snapshot(double serverTime, Map<String, Long> calls) {
    public long totalCalls() {
      return calls.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private final ReadOnlyQueries queries;
  private final String query;

  private PgStatStatements(ReadOnlyQueries queries, String query) {
    this.queries = queries;
    this.query = query;
  }

  /** Creates the extension in the {@code postgres} database of a server that has just started. */
  public static void createExtension(String hostAndPort, String user, String password)
      throws SQLException {
    String url = "jdbc:postgresql://" + hostAndPort + "/postgres?loginTimeout=30";
    try (Connection connection = DriverManager.getConnection(url, user, password);
        Statement statement = connection.createStatement()) {
      statement.execute("create extension if not exists pg_stat_statements");
    }
  }

  /** Returns a reader if the extension is loaded, created in this database, on and readable. */
  public static Optional<PgStatStatements> find(ReadOnlyQueries queries) throws SQLException {
    Optional<String> schema =
        queries.run(
            """
            select extnamespace::regnamespace from pg_extension where extname = 'pg_stat_statements'
              and current_setting('pg_stat_statements.track', true) <> 'none'
            """,
            rows -> rows.next() ? Optional.of(rows.getString(1)) : Optional.empty());
    if (schema.isPresent()) {
      // Before Postgres 14 there is no toplevel column, so nested statements count too.
      for (String filter : List.of("where toplevel", "")) {
        String query =
            """
            select extract(epoch from statement_timestamp()), concat_ws(' ', userid, dbid, queryid),
                   sum(calls)
            from %s.pg_stat_statements(false) %s group by userid, dbid, queryid
            """
                .formatted(schema.get(), filter);
        if (queries.returnsNumber("select count(*) from (" + query + ") entries")) {
          return Optional.of(new PgStatStatements(queries, query));
        }
      }
    }
    return Optional.empty();
  }

  public Snapshot read() throws SQLException {
    return queries.run(
        query,
        rows -> {
          double serverTime = 0;
          Map<String, Long> calls = new HashMap<>();
          while (rows.next()) {
            serverTime = rows.getDouble(1);
            calls.put(rows.getString(2), rows.getLong(3));
          }
          return new Snapshot(serverTime, calls);
        });
  }

  /** Closes the connection. A later read opens a new one. */
  @Override
  public void close() {
    queries.close();
  }
}

package io.lagdrill.infra.postgres;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;

/** Reads the size on disk of one schema's tables and of the whole database. */
public final class SizeStatistics implements AutoCloseable {
  /** A table with an exclusive lock gives null, because asking for its size would block. */
  private static final String TABLE_SIZES =
      """
      select oid, case when oid not in (select relation from pg_locks
                                        where mode = 'AccessExclusiveLock' and relation is not null)
                       then pg_total_relation_size(oid) end
      from pg_class where relkind in ('r', 'm') and relnamespace = to_regnamespace('%s')
      """;

  private final ReadOnlyQueries queries;
  private final String tableSizesQuery;
  private final boolean canReadDatabaseSize;
  private Map<Long, Double> bytesByTable = Map.of();

  public SizeStatistics(ReadOnlyQueries queries, String schema) throws SQLException {
    this.queries = queries;
    tableSizesQuery = TABLE_SIZES.formatted(schema);
    canReadDatabaseSize =
        queries.returnsNumber(
            "select 1 where has_function_privilege('pg_database_size(name)', 'execute')");
  }

  /** Returns the size of all the tables. A locked table cannot grow, so it keeps its last size. */
  public double schemaBytes() throws SQLException {
    bytesByTable =
        queries.run(
            tableSizesQuery,
            rows -> {
              Map<Long, Double> bytes = new HashMap<>();
              while (rows.next()) {
                long table = rows.getLong(1);
                bytes.put(
                    table,
                    ReadOnlyQueries.number(rows, 2).orElse(bytesByTable.getOrDefault(table, 0.0)));
              }
              return bytes;
            });
    return bytesByTable.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  public boolean canReadDatabaseSize() {
    return canReadDatabaseSize;
  }

  /** Returns the size of the database, if this user may read it. */
  public OptionalDouble databaseBytes() throws SQLException {
    return canReadDatabaseSize
        ? queries.number("select pg_database_size(current_database())")
        : OptionalDouble.empty();
  }

  /** Closes the connection. A later read opens a new one. */
  @Override
  public void close() {
    queries.close();
  }
}

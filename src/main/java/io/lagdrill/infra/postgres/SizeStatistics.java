package io.lagdrill.infra.postgres;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Reads the size and the use of one schema's tables, and the size of the whole database. */
public final class SizeStatistics implements AutoCloseable {
  /** A table with an exclusive lock gives null, because asking for its size would block. */
  private static final String TABLE_SIZES =
      """
      select oid, case when oid not in (select relation from pg_locks
                                        where mode = 'AccessExclusiveLock' and relation is not null)
                       then array[pg_total_relation_size(oid), pg_indexes_size(oid)] end
      from pg_class where relkind in ('r', 'm') and relnamespace = to_regnamespace('%s')
      """;

  private static final String PAGES =
      """
      select coalesce(sum(pg_stat_get_blocks_fetched(oid) + pg_stat_get_blocks_fetched(reltoastrelid)), 0)
      from pg_class where relnamespace = to_regnamespace('%s')
      """;

  private final ReadOnlyQueries queries;
  private final String pagesQuery;
  private final String tableSizesQuery;
  private final boolean canReadDatabaseSize;
  private Map<Long, Size> sizeByTable = Map.of();

  /** The size of tables with their indexes, and of those indexes alone. */
  public record Size(double bytes, double indexBytes) {
    private static final Size NONE = new Size(0, 0);

    private Size plus(Size other) {
      return new Size(bytes + other.bytes, indexBytes + other.indexBytes);
    }
  }

  public SizeStatistics(ReadOnlyQueries queries, String schema) throws SQLException {
    this.queries = queries;
    tableSizesQuery = TABLE_SIZES.formatted(schema);
    pagesQuery = PAGES.formatted(schema);
    canReadDatabaseSize =
        queries.returnsNumber(
            "select 1 where has_function_privilege('pg_database_size(name)', 'execute')");
  }

  /** Returns the size of all the tables. A locked table cannot grow, so it keeps its last size. */
  public Size schemaSize() throws SQLException {
    sizeByTable =
        queries.run(
            tableSizesQuery,
            rows -> {
              Map<Long, Size> sizes = new HashMap<>();
              while (rows.next()) {
                long table = rows.getLong(1);
                sizes.put(
                    table,
                    size(rows.getArray(2)).orElse(sizeByTable.getOrDefault(table, Size.NONE)));
              }
              return sizes;
            });
    return sizeByTable.values().stream().reduce(Size.NONE, Size::plus);
  }

  /** A table that is dropped during the query has nulls for its sizes. */
  private static Optional<Size> size(java.sql.@Nullable Array array) throws SQLException {
    Long[] bytes = array == null ? new Long[2] : (Long[]) array.getArray();
    return bytes[0] == null || bytes[1] == null
        ? Optional.empty()
        : Optional.of(new Size((double) bytes[0], (double) bytes[1]));
  }

  /** Returns how many pages of the tables and indexes have been touched, in memory or on disk. */
  public double pagesTouched() throws SQLException {
    return queries.number(pagesQuery).orElseThrow();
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

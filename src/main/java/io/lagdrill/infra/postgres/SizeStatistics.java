package io.lagdrill.infra.postgres;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the statistics that cost too much to read more than once a second: sizes, pages touched and
 * locks.
 */
public final class SizeStatistics implements AutoCloseable {

  /** Unlike pg_stat_activity, pg_locks shows other users' sessions to everyone. */
  private static final String LOCK_WAITS =
      "select count(distinct pid) from pg_locks where not granted and locktype <> 'extend'";

  private final ReadOnlyQueries queries;
  private final Map<String, String> optionalQueries = new LinkedHashMap<>();
  private final String tableSizesQuery;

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
    tableSizesQuery = tableSizesSql(schema);
    if (queries.returnsNumber(
        "select 1 where has_function_privilege('pg_database_size(name)', 'execute')")) {
      optionalQueries.put(Signal.DB_SIZE.key(), "select pg_database_size(current_database())");
    }
    addIfAllowed(Gauge.POSTGRES_PAGES.key(), pagesSql(schema));
    addIfAllowed(Signal.DB_LOCK_WAITS.key(), LOCK_WAITS);
  }

  private void addIfAllowed(String key, String query) throws SQLException {
    if (queries.returnsNumber(query)) {
      optionalQueries.put(key, query);
    }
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

  /** Returns the signals and gauges, besides the schema's size, that this user may read. */
  public Set<String> optionalKeys() {
    return optionalQueries.keySet();
  }

  /** Reads one of the {@link #optionalKeys}. */
  public OptionalDouble read(String key) throws SQLException {
    return queries.number(requireNonNull(optionalQueries.get(key), key));
  }

  /** Closes the connection. A later read opens a new one. */
  @Override
  public void close() {
    queries.close();
  }

  /** A table with an exclusive lock gives null, because asking for its size would block. */
  private static String tableSizesSql(String schema) {
    return """
    select oid, case when oid not in (select relation from pg_locks
                                      where mode = 'AccessExclusiveLock' and relation is not null)
                     then array[pg_total_relation_size(oid), pg_indexes_size(oid)] end
    from pg_class where relkind in ('r', 'm') and relnamespace = to_regnamespace('%s')
    """
        .formatted(schema);
  }

  private static String pagesSql(String schema) {
    return """
    select coalesce(sum(pg_stat_get_blocks_fetched(oid) + pg_stat_get_blocks_fetched(reltoastrelid)), 0)
    from pg_class where relnamespace = to_regnamespace('%s')
    """
        .formatted(schema);
  }
}

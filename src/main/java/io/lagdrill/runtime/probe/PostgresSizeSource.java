package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Sizes on disk. Postgres walks its files for them, so they are read apart from the rates. */
final class PostgresSizeSource implements SignalSource {
  private static final String OF_DATABASE = "select pg_database_size(current_database())";

  private final ReadOnlyQueries queries;
  private final Duration maxAge;
  private final String ofTables;
  private final Set<String> signals = new HashSet<>(Set.of(Gauge.POSTGRES_WRITTEN.key()));
  private Map<Long, Double> tableBytes = Map.of();

  PostgresSizeSource(ReadOnlyQueries queries, String schema, Duration maxAge) throws SQLException {
    this.queries = queries;
    this.maxAge = maxAge;
    // Asking for the size of a locked table would wait, and it cannot have grown.
    ofTables =
        """
        select oid, case when oid not in (select relation from pg_locks
                                          where mode = 'AccessExclusiveLock' and relation is not null)
                         then pg_total_relation_size(oid) end
        from pg_class where relkind in ('r', 'm') and relnamespace = to_regnamespace('%s')
        """
            .formatted(schema);
    if (queries.answers(
        "select 1 where has_function_privilege('pg_database_size(name)', 'execute')")) {
      signals.add(Signal.DB_SIZE.key());
    }
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws SQLException {
    tableBytes =
        queries.run(
            ofTables,
            rows -> {
              Map<Long, Double> bytes = new HashMap<>();
              while (rows.next()) {
                long table = rows.getLong(1);
                bytes.put(
                    table,
                    ReadOnlyQueries.number(rows, 2).orElse(tableBytes.getOrDefault(table, 0.0)));
              }
              return bytes;
            });
    double written = tableBytes.values().stream().mapToDouble(Double::doubleValue).sum();
    Map<String, Reading> readings = new HashMap<>();
    readings.put(Gauge.POSTGRES_WRITTEN.key(), Reading.at(written, elapsed));
    if (signals.contains(Signal.DB_SIZE.key())) {
      queries
          .number(OF_DATABASE)
          .ifPresent(size -> readings.put(Signal.DB_SIZE.key(), Reading.at(size, elapsed)));
    }
    return readings;
  }

  @Override
  public String name() {
    return "Postgres's size functions";
  }

  @Override
  public Set<String> signals() {
    return signals;
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }

  @Override
  public void close() {
    queries.close();
  }
}

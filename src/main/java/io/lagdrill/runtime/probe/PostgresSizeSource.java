package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import io.lagdrill.infra.postgres.SizeStatistics;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads sizes on disk, and locks. Postgres walks its files and its lock table for them, so they are
 * polled apart from rates.
 */
final class PostgresSizeSource implements SignalSource {
  private final SizeStatistics statistics;
  private final Duration maxAge;

  PostgresSizeSource(ReadOnlyQueries queries, String schema, Duration maxAge) throws SQLException {
    this.statistics = new SizeStatistics(queries, schema);
    this.maxAge = maxAge;
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    return PostgresStatementsSource.reachableDatabase(context).stream()
        .map(postgres -> context.attempt("Postgres's sizes", () -> open(context, postgres)).join())
        .toList();
  }

  private static SignalSource open(DiscoveryContext context, PostgresAccess postgres)
      throws SQLException {
    RunNames names = context.names();
    try (ReadOnlyQueries queries =
        new ReadOnlyQueries(postgres, context.maxAge(), names.probeApplicationName())) {
      return new PostgresSizeSource(queries, names.schema(), context.maxAge());
    }
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws SQLException {
    Map<String, Reading> readings = new HashMap<>();
    SizeStatistics.Size size = statistics.schemaSize();
    readings.put(Gauge.POSTGRES_WRITTEN.key(), Reading.at(size.bytes(), elapsed));
    readings.put(Gauge.POSTGRES_INDEXES.key(), Reading.at(size.indexBytes(), elapsed));
    for (String key : statistics.optionalKeys()) {
      statistics.read(key).ifPresent(value -> readings.put(key, Reading.at(value, elapsed)));
    }
    return readings;
  }

  @Override
  public String name() {
    return "Postgres's size functions";
  }

  @Override
  public Set<String> signals() {
    Set<String> signals =
        new HashSet<>(Set.of(Gauge.POSTGRES_WRITTEN.key(), Gauge.POSTGRES_INDEXES.key()));
    signals.addAll(statistics.optionalKeys());
    return signals;
  }

  @Override
  public String origin(String signal) {
    return signal.equals(Signal.DB_LOCK_WAITS.key()) ? "pg_locks" : name();
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }

  @Override
  public void close() {
    statistics.close();
  }
}

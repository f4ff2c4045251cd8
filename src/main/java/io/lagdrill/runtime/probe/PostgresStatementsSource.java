package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code db.qps} from pg_stat_statements, which counts a statement as soon as it ends. */
final class PostgresStatementsSource implements SignalSource {
  private final ReadOnlyQueries queries;
  private final String query;
  private final Duration maxAge;
  private CounterRate rate = new CounterRate(CounterRate.PROMPT);
  private Map<String, Long> calls = Map.of();
  private long total;
  private double time;

  private PostgresStatementsSource(ReadOnlyQueries queries, String query, Duration maxAge) {
    this.queries = queries;
    this.query = query;
    this.maxAge = maxAge;
  }

  /** Empty unless the extension is loaded, created in this database, switched on and readable. */
  static Optional<SignalSource> find(ReadOnlyQueries queries, Duration maxAge) throws SQLException {
    Optional<String> schema =
        queries.run(
            """
            select extnamespace::regnamespace from pg_extension where extname = 'pg_stat_statements'
              and current_setting('pg_stat_statements.track', true) <> 'none'
            """,
            rows -> rows.next() ? Optional.of(rows.getString(1)) : Optional.empty());
    if (schema.isPresent()) {
      // Before Postgres 14 nothing tells a nested statement from a client's.
      for (String filter : List.of("where toplevel", "")) {
        String query =
            """
            select extract(epoch from statement_timestamp()), concat_ws(' ', userid, dbid, queryid),
                   sum(calls)
            from %s.pg_stat_statements(false) %s group by userid, dbid, queryid
            """
                .formatted(schema.get(), filter);
        if (queries.answers("select count(*) from (" + query + ") entries")) {
          return Optional.of(new PostgresStatementsSource(queries, query, maxAge));
        }
      }
    }
    return Optional.empty();
  }

  /** Adds up each entry's growth, because the sum of all falls whenever Postgres evicts some. */
  @Override
  public Map<String, Reading> read(double elapsed) throws SQLException {
    Map<String, Long> now = new HashMap<>();
    queries.run(
        query,
        rows -> {
          while (rows.next()) {
            time = rows.getDouble(1);
            now.put(rows.getString(2), rows.getLong(3));
          }
          return now;
        });
    if (calls.isEmpty() || sum(now) < sum(calls) / 2) {
      // The first look, a reset or a crash: what happened since the last look is not known.
      rate = new CounterRate(CounterRate.PROMPT);
    }
    now.forEach((entry, count) -> total += Math.max(0, count - calls.getOrDefault(entry, 0L)));
    calls = now;
    return rate.sample(time, (double) total, elapsed)
        .map(reading -> Map.of(Signal.DB_QPS.key(), reading))
        .orElse(Map.of());
  }

  private static long sum(Map<String, Long> calls) {
    return calls.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public String name() {
    return "pg_stat_statements";
  }

  @Override
  public Set<String> signals() {
    return Set.of(Signal.DB_QPS.key());
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }

  @Override
  public Duration interval() {
    return Duration.ofMillis(calls.size() < 1000 ? 250 : 1000);
  }

  @Override
  public void close() {
    queries.close();
  }
}

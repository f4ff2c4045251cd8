package io.lagdrill.runtime.probe;

import static io.lagdrill.core.signal.Signal.DB_CONNECTIONS;
import static io.lagdrill.core.signal.Signal.DB_QPS;
import static io.lagdrill.core.signal.Signal.DB_REPLICA_LAG;
import static io.lagdrill.core.signal.Signal.DB_ROWS;
import static io.lagdrill.core.signal.Signal.DB_SLOW_QUERIES;
import static io.lagdrill.core.signal.Signal.DB_TPS;
import static io.lagdrill.core.signal.Signal.DB_WAL_RATE;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What Postgres's statistics views show to any user. */
final class PostgresActivitySource implements SignalSource {
  private static final String PRIVILEGED = "pg_has_role('pg_read_all_stats', 'usage')";

  /** A backend reports about once a second, so a rate needs a few of its reports. */
  private static final double STATISTICS_WINDOW = 3.5;

  private final ReadOnlyQueries queries;
  private final Duration maxAge;
  private final @Nullable LongSupplier ownStatements;
  private final List<Column> columns = new ArrayList<>();
  private final Set<String> signals = new HashSet<>();
  private final CounterRate ownRate = new CounterRate(CounterRate.PROMPT);
  private final boolean privileged;
  private final String query;

  /** One signal's subquery. A level has no rate. */
  private record Column(Signal signal, @Nullable CounterRate rate, String sql) {}

  /** With {@code ownStatements}, it also estimates {@code db.qps}. */
  PostgresActivitySource(
      ReadOnlyQueries queries, String schema, Duration maxAge, @Nullable LongSupplier ownStatements)
      throws SQLException {
    this.queries = queries;
    this.maxAge = maxAge;
    this.ownStatements = ownStatements;
    privileged = queries.answers("select 1 where " + PRIVILEGED);
    StringJoiner select =
        new StringJoiner("), (", "select extract(epoch from clock_timestamp()), (", ")");
    for (Column column : candidates(schema)) {
      if (queries.answers(column.sql())) {
        columns.add(column);
        signals.add(column.signal().key());
        select.add(column.sql());
      }
    }
    query = select.toString();
    if (ownStatements != null && signals.contains(DB_TPS.key())) {
      signals.add(DB_QPS.key());
    }
  }

  private static List<Column> candidates(String schema) {
    return List.of(
        new Column(
            DB_TPS,
            new CounterRate(STATISTICS_WINDOW),
            "select sum(xact_commit) from pg_stat_database"),
        // Postgres counts each 2KB chunk of a large value as a row; the sinks' are taken out again.
        new Column(
            DB_ROWS,
            new CounterRate(STATISTICS_WINDOW),
            """
            select -(select coalesce(sum(pg_stat_get_tuples_inserted(reltoastrelid)), 0)
                     from pg_class where reltoastrelid <> 0 and relnamespace = to_regnamespace('%s'))
                   + (select sum(tup_inserted + tup_updated + tup_deleted) from pg_stat_database)
            """
                .formatted(schema)),
        new Column(
            DB_WAL_RATE,
            new CounterRate(CounterRate.PROMPT),
            "select pg_current_wal_insert_lsn() - '0/0'"),
        // The type of another user's session is hidden, but only clients have a database and a
        // user.
        new Column(
            DB_CONNECTIONS,
            null,
            """
            select count(*) from pg_stat_activity
            where datid is not null and usesysid is not null
              and coalesce(backend_type, 'client backend') = 'client backend'
            """),
        new Column(
            DB_SLOW_QUERIES,
            null,
            """
            select count(*) from pg_stat_activity
            where state = 'active' and backend_type = 'client backend' and pid <> pg_backend_pid()
              and query_start < clock_timestamp() - interval '1 second'
            """),
        // A standby that has caught up shows no lag at all, and so does one hidden from this user.
        new Column(
            DB_REPLICA_LAG,
            null,
            "select max(coalesce(extract(epoch from replay_lag), 0)) from pg_stat_replication where"
                + " "
                + PRIVILEGED));
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws SQLException {
    Map<String, Reading> readings = new HashMap<>();
    long own = ownStatements == null ? 0 : ownStatements.getAsLong();
    queries.run(
        query,
        row -> {
          row.next();
          double time = row.getDouble(1);
          for (int i = 0; i < columns.size(); i++) {
            String key = columns.get(i).signal().key();
            CounterRate rate = columns.get(i).rate();
            ReadOnlyQueries.number(row, i + 2)
                .ifPresent(
                    value ->
                        (rate == null
                                ? Optional.of(Reading.at(value, elapsed))
                                : rate.sample(time, value, elapsed))
                            .ifPresent(reading -> readings.put(key, reading)));
          }
          return readings;
        });
    Reading commits = readings.get(DB_TPS.key());
    Optional<Reading> sinks = ownRate.sample(elapsed, (double) own, elapsed);
    if (ownStatements != null && commits != null && sinks.isPresent()) {
      readings.put(
          DB_QPS.key(),
          new Reading(
              sinks.get().value() + commits.value(),
              Math.min(sinks.get().from(), commits.from()),
              elapsed));
    }
    return readings;
  }

  @Override
  public String origin(String signal) {
    if (signal.equals(DB_QPS.key())) {
      return "an estimate, as pg_stat_statements is missing: the sinks' own statements, plus one"
          + " for each transaction committed on the server";
    }
    return signal.equals(DB_SLOW_QUERIES.key()) && !privileged
        ? "pg_stat_activity, for this user's sessions only; pg_read_all_stats would show all"
        : name();
  }

  @Override
  public String name() {
    return "Postgres's statistics views";
  }

  @Override
  public Set<String> signals() {
    return signals;
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }

  /** Often enough to see when a counter steps. */
  @Override
  public Duration interval() {
    return Duration.ofMillis(250);
  }

  @Override
  public void close() {
    queries.close();
  }
}

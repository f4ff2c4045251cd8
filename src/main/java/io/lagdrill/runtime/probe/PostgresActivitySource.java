package io.lagdrill.runtime.probe;

import static io.lagdrill.core.signal.Signal.DB_QPS;
import static io.lagdrill.core.signal.Signal.DB_SLOW_QUERIES;
import static io.lagdrill.core.signal.Signal.DB_TPS;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.postgres.ActivityStatistics;
import io.lagdrill.infra.postgres.ActivityStatistics.Statistic;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import io.lagdrill.infra.postgres.WaitEvents;
import io.lagdrill.journal.LockWait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Turns Postgres's statistics views, which any user may read, into database signals. */
final class PostgresActivitySource implements SignalSource {
  /** A backend reports about once a second, so a rate needs a few of its reports. */
  private static final double STATISTICS_WINDOW_SECONDS = 3.5;

  private final ActivityStatistics statistics;
  private final SessionSampler sessions;
  private final Duration maxAge;
  private final @Nullable LongSupplier sinkStatements;
  private final Set<String> signals = new HashSet<>();
  private final CounterRate sinkStatementRate = new CounterRate(CounterRate.SHORT_WINDOW_SECONDS);

  /** The counters that are reported as rates are listed here. The others are read as they are. */
  private final Map<Statistic, CounterRate> rates =
      Map.of(
          Statistic.COMMITS,
          new CounterRate(STATISTICS_WINDOW_SECONDS),
          Statistic.ROWS_WRITTEN,
          new CounterRate(STATISTICS_WINDOW_SECONDS),
          Statistic.DEADLOCKS,
          new CounterRate(STATISTICS_WINDOW_SECONDS),
          Statistic.WAL_BYTES,
          new CounterRate(CounterRate.SHORT_WINDOW_SECONDS));

  /** Given {@code sinkStatements}, the source also estimates {@code db.qps}. */
  private PostgresActivitySource(
      ActivityStatistics statistics,
      SessionSampler sessions,
      Duration maxAge,
      @Nullable LongSupplier sinkStatements) {
    this.sessions = sessions;
    signals.addAll(sessions.keys());
    this.statistics = statistics;
    this.maxAge = maxAge;
    this.sinkStatements = sinkStatements;
    statistics.available().forEach(statistic -> signals.add(keyOf(statistic)));
    if (sinkStatements != null && signals.contains(DB_TPS.key())) {
      signals.add(DB_QPS.key());
    }
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    return PostgresStatementsSource.reachableDatabase(context).stream()
        .map(postgres ->
            context
                .attempt(PostgresStatementsSource.PROBLEM_NAME, () -> open(context, postgres))
                .join())
        .toList();
  }

  private static SignalSource open(DiscoveryContext context, PostgresAccess postgres)
      throws SQLException {
    boolean estimateQps = PostgresStatementsSource.discover(context).isEmpty();
    try (ReadOnlyQueries queries = new ReadOnlyQueries(postgres, context.maxAge())) {
      return new PostgresActivitySource(
          new ActivityStatistics(queries, context.names().schema()),
          new SessionSampler(
              new WaitEvents(queries, context.names()), context.names().tables().keySet()),
          context.maxAge(),
          estimateQps ? context.sinkStatements() : null);
    }
  }

  private static String keyOf(Statistic statistic) {
    return switch (statistic) {
      case COMMITS -> DB_TPS.key();
      case ROWS_WRITTEN -> Signal.DB_ROWS.key();
      case WAL_BYTES -> Signal.DB_WAL_RATE.key();
      case DEADLOCKS -> Signal.DB_DEADLOCKS.key();
      case CHECKPOINTS -> Gauge.POSTGRES_CHECKPOINTS.key();
      case VACUUMS -> Gauge.POSTGRES_VACUUMS.key();

      case CONNECTIONS -> Signal.DB_CONNECTIONS.key();
      case SLOW_QUERIES -> DB_SLOW_QUERIES.key();
      case REPLICA_LAG_SECONDS -> Signal.DB_REPLICA_LAG.key();
    };
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws SQLException {
    long statementCount = sinkStatements == null ? 0 : sinkStatements.getAsLong();
    ActivityStatistics.Snapshot snapshot = statistics.read();
    Map<String, Reading> readings = new HashMap<>();
    snapshot
        .values()
        .forEach((statistic, value) -> {
          CounterRate rate = rates.get(statistic);
          Optional<Reading> reading =
              rate == null
                  ? Optional.of(Reading.at(value, elapsed))
                  : rate.sample(snapshot.serverTime(), value, elapsed);
          reading.ifPresent(present -> readings.put(keyOf(statistic), present));
        });

    Reading commits = readings.get(DB_TPS.key());
    Optional<Reading> sinks = sinkStatementRate.sample(elapsed, (double) statementCount, elapsed);
    if (sinkStatements != null && commits != null && sinks.isPresent()) {
      readings.put(
          DB_QPS.key(),
          new Reading(
              sinks.get().value() + commits.value(),
              Math.min(sinks.get().from(), commits.from()),
              elapsed));
    }
    sessions.addTo(readings, elapsed);
    return readings;
  }

  @Override
  public List<LockWait> lockWaits() {
    return sessions.lockWaits();
  }

  @Override
  public String origin(String signal) {
    if (signal.equals(DB_QPS.key())) {
      return "an estimate, as pg_stat_statements is missing: the sinks' own statements, plus one"
          + " for each transaction committed on the server";
    }
    return signal.equals(DB_SLOW_QUERIES.key()) && !statistics.seesAllSessions()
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

  /** The views are polled often, so that {@link CounterRate} sees when a counter jumps. */
  @Override
  public Duration interval() {
    return Duration.ofMillis(250);
  }

  @Override
  public void close() {
    statistics.close();
  }
}

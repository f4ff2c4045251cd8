package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.postgres.PgStatStatements;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads {@code db.qps} from pg_stat_statements, which counts a statement as soon as it ends. */
final class PostgresStatementsSource implements SignalSource {
  /** The name under which a failure of this source or of the statistics views is reported. */
  static final String PROBLEM_NAME = "Postgres's statistics";

  private final PgStatStatements statistics;
  private final Duration maxAge;
  private CounterRate rate = new CounterRate(CounterRate.SHORT_WINDOW_SECONDS);
  private PgStatStatements.Snapshot previous = new PgStatStatements.Snapshot(0, Map.of());
  private long totalCalls;

  private PostgresStatementsSource(PgStatStatements statistics, Duration maxAge) {
    this.statistics = statistics;
    this.maxAge = maxAge;
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    return context.once(PostgresStatementsSource.class, PostgresStatementsSource::find);
  }

  /**
   * Returns the drill's database, if it has one and it answered this source. The other Postgres
   * sources start from this, so that an unreachable database is reported only once.
   */
  static Optional<PostgresAccess> reachableDatabase(DiscoveryContext context) {
    return discover(context).stream().anyMatch(source -> source.problem().isPresent())
        ? Optional.empty()
        : Optional.ofNullable(context.servers().postgres());
  }

  private static List<SignalSource> find(DiscoveryContext context) {
    PostgresAccess postgres = context.servers().postgres();
    if (postgres == null) {
      return List.of();
    }
    try (ReadOnlyQueries queries = new ReadOnlyQueries(postgres, DiscoveryContext.TIMEOUT)) {
      return PgStatStatements.find(queries).stream()
          .<SignalSource>map(found -> new PostgresStatementsSource(found, context.maxAge()))
          .toList();
    } catch (SQLException e) {
      return List.of(UnavailableSource.of(PROBLEM_NAME, e));
    }
  }

  /** Adds up each entry's growth, because the sum of all falls whenever Postgres evicts some. */
  @Override
  public Map<String, Reading> read(double elapsed) throws SQLException {
    PgStatStatements.Snapshot current = statistics.read();
    if (previous.calls().isEmpty() || current.totalCalls() < previous.totalCalls() / 2) {
      // On the first read, and after a reset or a crash, the growth since the last read is unknown.
      rate = new CounterRate(CounterRate.SHORT_WINDOW_SECONDS);
    }
    current
        .calls()
        .forEach((entry, calls) ->
            totalCalls += Math.max(0, calls - previous.calls().getOrDefault(entry, 0L)));
    previous = current;
    return rate.sample(current.serverTime(), (double) totalCalls, elapsed)
        .map(reading -> Map.of(Signal.DB_QPS.key(), reading))
        .orElse(Map.of());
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
    return Duration.ofMillis(previous.calls().size() < 1000 ? 250 : 1000);
  }

  @Override
  public void close() {
    statistics.close();
  }
}

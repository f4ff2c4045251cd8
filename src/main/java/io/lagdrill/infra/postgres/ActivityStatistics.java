package io.lagdrill.infra.postgres;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Reads Postgres's statistics views in one query, leaving out what this user may not see. */
public final class ActivityStatistics implements AutoCloseable {
  private static final String CAN_READ_ALL_STATS = "pg_has_role('pg_read_all_stats', 'usage')";

  /** A value in the views. The first five are cumulative counters, and the others are gauges. */
  public enum Statistic {
    COMMITS,
    ROWS_WRITTEN,
    WAL_BYTES,
    DEADLOCKS,
    CHECKPOINTS,
    VACUUMS,
    CONNECTIONS,
    SLOW_QUERIES,
    REPLICA_LAG_SECONDS
  }

  /**
   * The statistics at one moment. One that the server gave as null is left out.
   *
   * @param serverTime that moment in seconds, on the server's clock
   */
  public record Snapshot(double serverTime, Map<Statistic, Double> values) {}

  private final ReadOnlyQueries queries;
  private final List<Statistic> available = new ArrayList<>();
  private final boolean seesAllSessions;
  private final boolean hasCheckpointerView;
  private final String query;

  /** Tries each statistic once. {@code schema} is the one that holds the sinks' tables. */
  public ActivityStatistics(ReadOnlyQueries queries, String schema) throws SQLException {
    this.queries = queries;
    seesAllSessions = queries.returnsNumber("select 1 where " + CAN_READ_ALL_STATS);
    hasCheckpointerView =
        queries.returnsNumber(
            "select 1 where to_regclass('pg_catalog.pg_stat_checkpointer') is not null");
    StringJoiner select =
        new StringJoiner("), (", "select extract(epoch from clock_timestamp()), (", ")");
    for (Statistic statistic : Statistic.values()) {
      String subquery = subquery(statistic, schema);
      if (queries.returnsNumber(subquery)) {
        available.add(statistic);
        select.add(subquery);
      }
    }
    query = select.toString();
  }

  private String subquery(Statistic statistic, String schema) {
    return switch (statistic) {
      case COMMITS -> "select sum(xact_commit) from pg_stat_database";
      // Postgres counts each 2KB TOAST chunk as a row, so the sinks' chunks are subtracted.
      case ROWS_WRITTEN ->
          """
          select -(select coalesce(sum(pg_stat_get_tuples_inserted(reltoastrelid)), 0)
                   from pg_class where reltoastrelid <> 0 and relnamespace = to_regnamespace('%s'))
                 + (select sum(tup_inserted + tup_updated + tup_deleted) from pg_stat_database)
          """
              .formatted(schema);
      case WAL_BYTES -> "select pg_current_wal_insert_lsn() - '0/0'";
      case DEADLOCKS -> "select sum(deadlocks) from pg_stat_database";
      case CHECKPOINTS ->
          hasCheckpointerView
              ? "select num_timed + num_requested from pg_stat_checkpointer"
              : "select checkpoints_timed + checkpoints_req from pg_stat_bgwriter";
      case VACUUMS -> "select count(*) from pg_stat_progress_vacuum";

      // Other users' backend types are hidden, but only clients have a database and a user.
      case CONNECTIONS ->
          """
          select count(*) from pg_stat_activity
          where datid is not null and usesysid is not null
            and coalesce(backend_type, 'client backend') = 'client backend'
          """;
      case SLOW_QUERIES ->
          """
          select count(*) from pg_stat_activity
          where state = 'active' and backend_type = 'client backend' and pid <> pg_backend_pid()
            and query_start < clock_timestamp() - interval '1 second'
          """;
      // The lag is null both when a standby has caught up and when this user may not see it.
      case REPLICA_LAG_SECONDS ->
          "select max(coalesce(extract(epoch from replay_lag), 0)) from pg_stat_replication where "
              + CAN_READ_ALL_STATS;
    };
  }

  /** Returns the statistics that this server gives to this user. */
  public List<Statistic> available() {
    return List.copyOf(available);
  }

  /** Returns whether {@link Statistic#SLOW_QUERIES} counts other users' sessions too. */
  public boolean seesAllSessions() {
    return seesAllSessions;
  }

  public Snapshot read() throws SQLException {
    return queries.run(
        query,
        row -> {
          row.next();
          Map<Statistic, Double> values = new EnumMap<>(Statistic.class);
          for (int i = 0; i < available.size(); i++) {
            Statistic statistic = available.get(i);
            ReadOnlyQueries.number(row, i + 2).ifPresent(value -> values.put(statistic, value));
          }
          return new Snapshot(row.getDouble(1), values);
        });
  }

  /** Closes the connection. A later read opens a new one. */
  @Override
  public void close() {
    queries.close();
  }
}

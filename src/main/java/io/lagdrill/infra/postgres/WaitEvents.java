package io.lagdrill.infra.postgres;

import io.lagdrill.core.signal.SessionState;
import io.lagdrill.drill.RunNames;
import io.lagdrill.journal.LockWait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Samples what the sinks' own sessions are doing. Postgres shows that to their user without any
 * grant.
 */
public final class WaitEvents {
  /**
   * The lock for extending a file is part of writing it, and is no conflict between transactions.
   */
  private static final String WAITS_FOR_LOCK =
      "wait_event_type = 'Lock' and wait_event <> 'extend'";

  private static final String STATES =
      """
      select application_name, case
          when %s then 'LOCKS'
          when wait_event ~* '^(wal|syncrep)' then 'WAL'
          when wait_event ~* '^(datafileread|datafileprefetch|bufferio|aio)' then 'READS'
          when wait_event is null then 'CPU'
          else 'OTHER' end, count(*)
      from pg_stat_activity
      where state = 'active' and wait_event_type is distinct from 'Client' and %s
      group by 1, 2
      """;

  private final ReadOnlyQueries queries;
  private final Map<String, String> groupsByApplication = new HashMap<>();
  private final String ownPrefix;
  private final String isOwnSession;

  public WaitEvents(ReadOnlyQueries queries, RunNames names) {
    this.queries = queries;
    names
        .tables()
        .keySet()
        .forEach(group -> groupsByApplication.put(names.sinkApplicationName(group), group));
    ownPrefix = "lagdrill-" + names.drain() + "-";
    isOwnSession = "application_name like '" + ownPrefix + "%'";
  }

  /** Returns whether the server shows this user what its sessions are doing. */
  public boolean isAvailable() throws SQLException {
    return queries.returnsNumber(
        "select count(*) from (%s) states having current_setting('track_activities')::bool"
            .formatted(STATES.formatted(WAITS_FOR_LOCK, isOwnSession)));
  }

  /**
   * Returns the number of sessions in each state, by {@link SessionState#key}, without the zeros.
   */
  public Map<String, Integer> sample() throws SQLException {
    return queries.run(
        STATES.formatted(WAITS_FOR_LOCK, isOwnSession),
        rows -> {
          Map<String, Integer> sessions = new HashMap<>();
          while (rows.next()) {
            String group = groupsByApplication.get(rows.getString(1));
            if (group != null) {
              sessions.put(SessionState.valueOf(rows.getString(2)).key(group), rows.getInt(3));
            }
          }
          return sessions;
        });
  }

  /** Describes the lock of one waiting session, unless none waits or an injected fault holds it. */
  public Optional<LockWait> sampleLock() throws SQLException {
    return queries.run(
        oneLockSql(WAITS_FOR_LOCK, isOwnSession),
        row -> row.next() ? lockWait(row) : Optional.empty());
  }

  private Optional<LockWait> lockWait(ResultSet row) throws SQLException {
    String group = groupsByApplication.get(row.getString(1));
    String holder = row.getString(4);
    if (group == null
        || holder == null
        || (holder.startsWith(ownPrefix) && !groupsByApplication.containsKey(holder))) {
      return Optional.empty();
    }
    return Optional.of(
        new LockWait(
            group, row.getString(2), row.getString(3), groupsByApplication.get(holder), 1));
  }

  /**
   * A session that waits to change a row holds or wants the lock on its tuple, which names the
   * table. One that waits to insert a key has no such lock, so the tables that it has changed are
   * named.
   */
  private static String oneLockSql(String waitsForLock, String isOwnSession) {
    return """
    with waiter as materialized (
      select *, (pg_blocking_pids(pid))[1] as holder
      from (select * from pg_stat_activity where %s and %s order by random() limit 1) one)
    select application_name, wait_event,
      (select coalesce(min(relname::text) filter (where locktype = 'tuple' or not granted),
         string_agg(relname, ' or ' order by relname) filter (where mode = 'RowExclusiveLock'))
       from pg_locks l join pg_class c on c.oid = l.relation and relkind = 'r'
       where l.pid = waiter.pid),
      (select application_name from pg_stat_activity where pid = waiter.holder)
    from waiter
    """
        .formatted(waitsForLock, isOwnSession);
  }
}

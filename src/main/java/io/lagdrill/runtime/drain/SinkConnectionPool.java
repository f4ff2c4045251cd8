package io.lagdrill.runtime.drain;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.BreakerSpec;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.PostgresSessions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** One group's way into Postgres: every transaction goes through the breaker and the pool. */
final class SinkConnectionPool implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(SinkConnectionPool.class.getName());
  private static final String FORBIDDEN = "42";
  private static final String READ_ONLY = "25006";
  private static final Duration SHORTEST_DEADLINE = Duration.ofSeconds(30);

  private final HikariDataSource pool;
  private final CircuitBreaker breaker;
  private final GroupMetrics meter;
  private final Duration deadline;

  /** The driver's own connection of each open transaction, and when it began. */
  private final Map<Connection, Long> open = new ConcurrentHashMap<>();

  /**
   * The server's ids of sessions that were given up. Unaware of that, they may hold their locks.
   */
  private final Set<Integer> abandoned = ConcurrentHashMap.newKeySet();

  private volatile @Nullable String trouble;

  /** What is done in a transaction. */
  interface Work<T> {
    /** Ends with a commit or a rollback. */
    T in(Connection connection) throws SQLException;
  }

  SinkConnectionPool(
      PostgresAccess postgres,
      String application,
      BreakerSpec spec,
      int poolSize,
      GroupMetrics meter) {
    this.meter = meter;
    deadline = Collections.max(List.of(SHORTEST_DEADLINE, spec.slowCall().multipliedBy(6)));
    HikariConfig config = new HikariConfig();
    config.setPoolName(application);
    config.setDataSource(postgres.dataSource(application));
    config.setAutoCommit(false);
    config.setMaximumPoolSize(poolSize);
    config.setConnectionTimeout(spec.connectionWait().toMillis());
    config.setValidationTimeout(spec.connectionWait().toMillis());
    config.setInitializationFailTimeout(-1);
    pool = new HikariDataSource(config);
    float failures = (float) (spec.failureRate().value() * 100);
    breaker =
        CircuitBreaker.of(
            application,
            CircuitBreakerConfig.custom()
                .slidingWindowSize(Math.max(10, 2 * poolSize))
                .minimumNumberOfCalls(5)
                .failureRateThreshold(failures)
                .slowCallRateThreshold(failures)
                .slowCallDurationThreshold(spec.slowCall())
                .waitDurationInOpenState(spec.openFor())
                .permittedNumberOfCallsInHalfOpenState(1)
                .build());
    breaker
        .getEventPublisher()
        .onStateTransition(
            event -> {
              if (event.getStateTransition() == CircuitBreaker.StateTransition.CLOSED_TO_OPEN) {
                meter.add(GroupTally.Counter.BREAKER_OPENS, 1);
              }
            });
  }

  /** Empty if the breaker is open or the work failed, in which case it may yet have committed. */
  <T> Optional<T> attempt(Work<T> work) {
    if (!breaker.tryAcquirePermission()) {
      return Optional.empty();
    }
    long start = System.nanoTime();
    try (Connection connection = borrow(start)) {
      T result = watched(connection, work);
      breaker.onSuccess(System.nanoTime() - start, NANOSECONDS);
      trouble = null;
      return Optional.of(result);
    } catch (SQLException e) {
      // A batch's own message quotes its rows.
      trouble = DrillException.rootCause(e);
      LOG.warning(pool.getPoolName() + ": " + trouble);
      meter.add(GroupTally.Counter.FAILED_WRITES, 1);
      breaker.onError(System.nanoTime() - start, NANOSECONDS, e);
      return Optional.empty();
    } finally {
      meter.add(GroupTally.Counter.WRITE_NANOS, System.nanoTime() - start);
    }
  }

  private Connection borrow(long start) throws SQLException {
    try {
      return pool.getConnection();
    } finally {
      meter.poolWait.record(System.nanoTime() - start, 1);
    }
  }

  private <T> T watched(Connection connection, Work<T> work) throws SQLException {
    PGConnection driver = connection.unwrap(PGConnection.class);
    Connection own = (Connection) driver;
    int pid = driver.getBackendPID();
    long start = System.nanoTime();
    open.put(own, start);
    try {
      endAbandoned(connection);
      return work.in(connection);
    } catch (SQLException e) {
      // The pool cannot see a failed COPY, and would keep a connection that has turned read-only.
      own.abort(Runnable::run);
      pool.evictConnection(connection);
      abandoned.add(pid);
      if (READ_ONLY.equals(e.getSQLState())) {
        // The others lead to the same server, and trying each in turn would outlast the outage.
        pool.getHikariPoolMXBean().softEvictConnections();
      }
      throw e;
    } finally {
      open.remove(own);
      meter.writeLatency.record(System.nanoTime() - start, 1);
    }
  }

  /** A server that forbids this must not stop the drain. */
  private void endAbandoned(Connection connection) throws SQLException {
    if (!abandoned.isEmpty()) {
      List<Integer> pids = List.copyOf(abandoned);

      try {
        PostgresSessions.end(connection, pool.getPoolName(), pids);
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).startsWith(FORBIDDEN)) {
          throw e;
        }
        LOG.log(Level.WARNING, "cannot end abandoned sessions", e);
      }
      pids.forEach(abandoned::remove);
      connection.rollback();
    }
  }

  /** Cuts off writes that have hung. No socket timeout would, since a COPY blocks in a write. */
  void cutOffHungWrites() {
    cutOff(deadline);
  }

  /** Cuts off the writes that have been open for so long. */
  void cutOff(Duration age) {
    open.forEach(
        (connection, start) -> {
          if (System.nanoTime() - start >= age.toNanos()) {
            try {
              connection.abort(Runnable::run);
            } catch (SQLException e) {
              LOG.log(Level.WARNING, "cannot cut off a write", e);
            }
          }
        });
  }

  void resize(int poolSize) {
    if (poolSize != pool.getMaximumPoolSize()) {
      boolean shrinks = poolSize < pool.getMaximumPoolSize();
      pool.getHikariConfigMXBean().setMaximumPoolSize(poolSize);
      pool.getHikariConfigMXBean().setMinimumIdle(poolSize);
      if (shrinks) {
        pool.getHikariPoolMXBean().softEvictConnections();
      }
    }
  }

  GroupTally.Levels levels(int owners) {
    long now = System.nanoTime();
    return new GroupTally.Levels(
        owners,
        Math.min(1, (double) open.size() / pool.getMaximumPoolSize()),
        breaker.getState() != CircuitBreaker.State.CLOSED,
        meter.sinceCommit(),
        open.values().stream().mapToLong(start -> now - start).max().orElse(0) / 1e9,
        trouble);
  }

  @Override
  public void close() {
    pool.close();
  }
}

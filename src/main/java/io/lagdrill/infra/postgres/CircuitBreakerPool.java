package io.lagdrill.infra.postgres;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.BreakerSpec;
import io.lagdrill.engine.protocol.GroupTally;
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

/**
 * One group's connections to Postgres. Every transaction goes through a circuit breaker and then a
 * HikariCP pool.
 */
public final class CircuitBreakerPool implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(CircuitBreakerPool.class.getName());
  private static final String ACCESS_ERROR_CLASS = "42";
  private static final String READ_ONLY_TRANSACTION = "25006";
  private static final String DEADLOCK_DETECTED = "40P01";
  private static final Duration MIN_WRITE_TIMEOUT = Duration.ofSeconds(30);

  private final HikariDataSource pool;
  private final CircuitBreaker breaker;
  private final SinkMetrics metrics;
  private final Duration writeTimeout;

  /** Maps the driver's connection of each open transaction to its start, in nanoseconds. */
  private final Map<Connection, Long> openTransactions = new ConcurrentHashMap<>();

  /** The server may not know that these sessions were aborted, so they may still hold locks. */
  private final Set<Integer> abandonedPids = ConcurrentHashMap.newKeySet();

  private volatile @Nullable String lastError;

  /**
   * A snapshot of the pool.
   *
   * @param usedShare the share of the connections that are in a transaction, from 0 to 1
   * @param longestWriteSeconds the age of the oldest open transaction
   * @param lastError why the latest transaction failed; it is null once one has succeeded
   */
  public record Status(
      double usedShare,
      boolean breakerOpen,
      double longestWriteSeconds,
      @Nullable String lastError) {
    /** The status of a group that has no pool. */
    public static final Status NONE = new Status(0, false, 0, null);
  }

  /** The statements of one transaction. */
  interface Transaction<T> {
    /** Runs the statements, and ends with a commit or a rollback. */
    T run(Connection connection) throws SQLException;
  }

  CircuitBreakerPool(
      PostgresAccess postgres,
      String application,
      BreakerSpec spec,
      int poolSize,
      SinkMetrics metrics) {
    this.metrics = metrics;
    writeTimeout = Collections.max(List.of(MIN_WRITE_TIMEOUT, spec.slowCall().multipliedBy(6)));
    HikariConfig config = new HikariConfig();
    config.setPoolName(application);
    config.setDataSource(postgres.dataSource(application));
    config.setAutoCommit(false);
    config.setMaximumPoolSize(poolSize);
    config.setConnectionTimeout(spec.connectionWait().toMillis());
    config.setValidationTimeout(spec.connectionWait().toMillis());
    config.setInitializationFailTimeout(-1);
    pool = new HikariDataSource(config);
    float failurePercent = (float) (spec.failureRate().value() * 100);
    breaker =
        CircuitBreaker.of(
            application,
            CircuitBreakerConfig.custom()
                .slidingWindowSize(Math.max(10, 2 * poolSize))
                .minimumNumberOfCalls(5)
                .failureRateThreshold(failurePercent)
                .slowCallRateThreshold(failurePercent)
                .slowCallDurationThreshold(spec.slowCall())
                .waitDurationInOpenState(spec.openFor())
                .permittedNumberOfCallsInHalfOpenState(1)
                .build());
    breaker
        .getEventPublisher()
        .onStateTransition(event -> {
          if (event.getStateTransition() == CircuitBreaker.StateTransition.CLOSED_TO_OPEN) {
            metrics.add(GroupTally.Counter.BREAKER_OPENS, 1);
          }
        });
  }

  /**
   * Runs a transaction once. Returns empty if the breaker is open or the transaction failed, in
   * which case it may still have been committed.
   */
  <T> Optional<T> attempt(Transaction<T> transaction) {
    if (!breaker.tryAcquirePermission()) {
      return Optional.empty();
    }
    long start = System.nanoTime();
    try (Connection connection = borrow(start)) {
      T result = runTracked(connection, transaction);
      breaker.onSuccess(System.nanoTime() - start, NANOSECONDS);
      lastError = null;
      return Optional.of(result);
    } catch (SQLException e) {
      // Only the root cause is kept, because a batch's exception quotes its rows.
      lastError = DrillException.rootCause(e);
      LOG.warning(pool.getPoolName() + ": " + lastError);
      metrics.add(GroupTally.Counter.FAILED_WRITES, 1);
      metrics.add(GroupTally.Counter.DEADLOCKS, DEADLOCK_DETECTED.equals(e.getSQLState()) ? 1 : 0);
      breaker.onError(System.nanoTime() - start, NANOSECONDS, e);
      return Optional.empty();
    } finally {
      metrics.add(GroupTally.Counter.WRITE_NANOS, System.nanoTime() - start);
    }
  }

  private Connection borrow(long start) throws SQLException {
    try {
      return pool.getConnection();
    } finally {
      metrics.recordPoolWait(System.nanoTime() - start);
    }
  }

  private <T> T runTracked(Connection connection, Transaction<T> transaction) throws SQLException {
    PGConnection driver = connection.unwrap(PGConnection.class);
    Connection physical = (Connection) driver;
    int pid = driver.getBackendPID();
    long start = System.nanoTime();
    openTransactions.put(physical, start);
    try {
      terminateAbandoned(connection);
      return transaction.run(connection);
    } catch (SQLException e) {
      // The pool cannot see a failed COPY, and would keep a connection that has turned read-only.
      physical.abort(Runnable::run);
      pool.evictConnection(connection);
      abandonedPids.add(pid);
      if (READ_ONLY_TRANSACTION.equals(e.getSQLState())) {
        // The other connections are read-only too, and trying each would outlast the outage.
        pool.getHikariPoolMXBean().softEvictConnections();
      }
      throw e;
    } finally {
      openTransactions.remove(physical);
      metrics.recordWriteLatency(System.nanoTime() - start);
    }
  }

  /** Terminates the abandoned sessions. If the server forbids that, the drain goes on. */
  private void terminateAbandoned(Connection connection) throws SQLException {
    if (!abandonedPids.isEmpty()) {
      List<Integer> pids = List.copyOf(abandonedPids);

      try {
        PostgresSessions.terminateInTransaction(connection, pool.getPoolName(), pids);
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).startsWith(ACCESS_ERROR_CLASS)) {
          throw e;
        }
        LOG.log(Level.WARNING, "cannot end abandoned sessions", e);
      }
      pids.forEach(abandonedPids::remove);
      connection.rollback();
    }
  }

  /**
   * Aborts writes that have hung. A socket timeout cannot, because it applies only to reads and a
   * COPY blocks while it sends.
   */
  public void abortHungWrites() {
    abortWritesOlderThan(writeTimeout);
  }

  public void abortWritesOlderThan(Duration age) {
    openTransactions.forEach((connection, start) -> {
      if (System.nanoTime() - start >= age.toNanos()) {
        try {
          connection.abort(Runnable::run);
        } catch (SQLException e) {
          LOG.log(Level.WARNING, "cannot abort a write", e);
        }
      }
    });
  }

  public void resize(int poolSize) {
    if (poolSize != pool.getMaximumPoolSize()) {
      boolean shrinks = poolSize < pool.getMaximumPoolSize();
      pool.getHikariConfigMXBean().setMaximumPoolSize(poolSize);
      pool.getHikariConfigMXBean().setMinimumIdle(poolSize);
      if (shrinks) {
        pool.getHikariPoolMXBean().softEvictConnections();
      }
    }
  }

  public Status status() {
    long now = System.nanoTime();
    return new Status(
        Math.min(1, (double) openTransactions.size() / pool.getMaximumPoolSize()),
        breaker.getState() != CircuitBreaker.State.CLOSED,
        openTransactions.values().stream().mapToLong(start -> now - start).max().orElse(0) / 1e9,
        lastError);
  }

  @Override
  public void close() {
    pool.close();
  }
}

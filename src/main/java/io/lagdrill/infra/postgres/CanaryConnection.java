package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.SqlTemplateParser;
import io.lagdrill.drill.message.MessageGenerator;
import io.lagdrill.drill.message.MessageGenerators;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a SQL canary. It is opened on first use, and again after it breaks. One thread
 * uses it at a time.
 */
public final class CanaryConnection implements AutoCloseable {
  /** A statement that returns more rows than this must not fill the heap. */
  private static final int MAX_ROWS = 10_000;

  private static final int NETWORK_GRACE_MILLIS = 2000;
  private static final String READ_ONLY_TRANSACTION = "25006";

  private final DataSource source;
  private final String preamble;
  private final int timeoutMillis;
  private @Nullable Connection connection;

  public CanaryConnection(PostgresAccess postgres, RunNames names, Duration timeout) {
    source = postgres.dataSource(names.canaryApplicationName());
    timeoutMillis = (int) timeout.toMillis();
    // Both settings last for one transaction, so they also work behind a pooler.
    preamble =
        UserSqlSetup.searchPathSql(names)
            + ", set_config('statement_timeout', '%s', true); "
                .formatted(Integer.toString(timeoutMillis));
  }

  /**
   * Returns a source of a canary's statements with their fields filled in, for any number of
   * threads.
   */
  public static Supplier<String> statements(Drill drill, String sql) {
    // A lane of its own keeps {{sequence}} from repeating after a resume.
    int lane = ThreadLocalRandom.current().nextInt(MessageGenerators.LANES);
    MessageGenerator generator =
        new MessageGenerators(drill.workload(), lane).ofText(SqlTemplateParser.parse(sql));
    return () -> {
      synchronized (generator) {
        return new String(generator.next(MonotonicClock.millis()).value(), UTF_8);
      }
    };
  }

  /** Runs a statement in the run's schema and commits it, in one round trip. */
  public void execute(String sql) throws SQLException {
    if (connection == null || connection.isClosed()) {
      connection = source.getConnection();
      connection.setNetworkTimeout(Runnable::run, timeoutMillis + NETWORK_GRACE_MILLIS);
    }
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.setMaxRows(MAX_ROWS);
      statement.execute(preamble + sql);
    } catch (SQLException e) {
      // After a failover the connection still works, but its server has become read-only.
      if (READ_ONLY_TRANSACTION.equals(e.getSQLState())) {
        close();
      }
      throw e;
    }
  }

  @Override
  public void close() {
    try (Connection closing = connection) {
      connection = null;
    } catch (SQLException alreadyBroken) {
      // No transaction was open, so nothing is lost.
    }
  }
}

package io.lagdrill.runtime.probe;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.RestrictedDatabase;
import io.lagdrill.testing.TestProbes;
import io.lagdrill.testing.TestServers;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.NavigableMap;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DatabaseSignalsIT {
  private static final Servers SHARED = TestServers.shared().servers();

  /** Commits ten inserts of 10KB at a time, twenty times a second, and keeps its own count. */
  private static final class Writer implements AutoCloseable {
    final NavigableMap<Double, Long> commits = new ConcurrentSkipListMap<>();
    final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    final Connection connection;

    Writer(PostgresAccess postgres, TestProbes probes) throws SQLException {
      connection = postgres.connect();
      String schema = probes.names.schema();
      connection
          .createStatement()
          .execute("create schema %1$s; create table %1$s.t (value bytea)".formatted(schema));
      connection.setAutoCommit(false);
      PreparedStatement insert =
          connection.prepareStatement("insert into " + schema + ".t values (?)");
      byte[] value = new byte[10_240];
      new Random(1).nextBytes(value);
      Runnable write =
          () -> {
            try {
              for (int i = 0; i < 10; i++) {
                insert.setBytes(1, value);
                insert.addBatch();
              }
              insert.executeBatch();
              connection.commit();
            } catch (SQLException e) {
              throw new IllegalStateException(e);
            }
            probes.sinkStatements.addAndGet(10);
            commits.put(TestProbes.now(), (long) commits.size());
          };
      var _ = timer.scheduleAtFixedRate(write, 0, 50, MILLISECONDS);
    }

    /** Compares a signal with the writer's own count over the interval that the reading covers. */
    void agreesWith(TestProbes probes, String signal, double min, double max) {
      Eventually.holds(() -> {
        Reading reading = probes.poller().readings().get(signal);
        double tps =
            commits.subMap(reading.from(), reading.to()).size() / (reading.to() - reading.from());
        assertThat(commits.firstKey()).isLessThan(reading.from() - 1);
        assertThat(reading.value() / tps).as(signal).isBetween(min, max);
      });
    }

    @Override
    public void close() throws Exception {
      timer.shutdown();
      assertThat(timer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      connection.close();
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Test
  void ratesFollowAWriterThroughAResetAndFallWhenItStops() throws Exception {
    try (TestProbes probes = new TestProbes(SHARED, "");
        Connection admin = SHARED.postgres().connect()) {
      assertThat(probes.poller().origins())
          .containsEntry("db.qps", "pg_stat_statements")
          .doesNotContainKey("db.replica_lag");
      probes.awaitBetween("gauge.postgres_written", 0, 0);
      try (Writer writer = new Writer(SHARED.postgres(), probes)) {
        writer.agreesWith(probes, "db.tps", 0.9, 1.1);
        writer.agreesWith(probes, "db.rows", 9, 11);
        writer.agreesWith(probes, "db.wal_rate", 100_000, 130_000);
        execute(admin, "select pg_stat_statements_reset(), pg_stat_reset()");
        double reset = TestProbes.now();
        Eventually.holds(
            () -> assertThat(probes.poller().readings().get("db.qps").from()).isGreaterThan(reset));
        writer.agreesWith(probes, "db.qps", 10, 14);
      }
      probes.awaitBetween("db.rows", 0, 0);
      probes.awaitBetween("db.tps", 0, 0);
      double written = probes.sinkStatements.get() * 10_240.0;
      probes.awaitBetween("gauge.postgres_written", written, 1.4 * written);
      probes.awaitBetween("db.size", written, 1e12);

      admin.setAutoCommit(false);
      execute(admin, "lock table " + probes.names.schema() + ".t");
      double locked = TestProbes.now();
      Eventually.holds(() ->
          assertThat(probes.poller().readings().get("gauge.postgres_written").to())
              .isGreaterThan(locked));
      probes.awaitBetween("gauge.postgres_written", written, 1.4 * written);
      execute(admin, "drop schema " + probes.names.schema() + " cascade");
      admin.commit();
    }
  }

  @Test
  void aPlainUserWithoutTheExtensionGetsAnEstimateAndSurvivesLostConnections() throws Exception {
    try (RestrictedDatabase database = new RestrictedDatabase();
        Connection admin = SHARED.postgres().connect()) {
      PostgresAccess postgres = PostgresAccess.of(TestServers.PLAIN_POSTGRES, database.url());
      try (TestProbes probes = new TestProbes(new Servers(SHARED.kafka(), postgres, null), "");
          Writer writer = new Writer(postgres, probes)) {
        assertThat(probes.problems()).isEmpty();
        assertThat(probes.poller().origins().get("db.qps")).startsWith("an estimate");
        assertThat(probes.poller().origins().get("db.slow_queries"))
            .contains("this user's sessions only");
        probes.awaitBetween("db.connections", 4, 300);
        execute(
            admin,
            "select pg_terminate_backend(pid) from pg_stat_activity where application_name ="
                + " 'lagdrill-probe' and datname = '"
                + database.name
                + "'");
        double cut = TestProbes.now();
        Eventually.holds(
            () -> assertThat(probes.poller().readings().get("db.qps").from()).isGreaterThan(cut));
        writer.agreesWith(probes, "db.qps", 10, 12);
      }
    }
  }

  @Test
  void aCustomQueryIsASignalAndCannotWrite() throws Exception {
    String signals =
        """
        metrics:
          signals:
            answer: {sql: "select 42 where '{\\"a\\": 1}'::jsonb ? 'a'"}
            sleeper: {sql: "select 1 from pg_sleep(3)"}
            writer: {sql: "create table written as select 1"}
            typo: {sql: "select count(*) from no_such_table"}
            nothing: {sql: "select null::int"}
        guards:
          - {when: answer > 50, then: warn}
          - {when: writer > 1, then: warn}
          - {when: typo > 1, then: warn}
          - {when: nothing > 1, then: warn}
        """;
    try (TestProbes probes = new TestProbes(SHARED, signals)) {
      assertThat(probes.problems())
          .satisfiesExactly(
              writer ->
                  assertThat(writer).contains("metrics.signals.writer", "read-only transaction"),
              typo -> assertThat(typo).contains("no_such_table"),
              nothing -> assertThat(nothing).contains("gives no value"));
      probes.awaitBetween("answer", 42, 42);
      probes.awaitBetween("db.slow_queries", 1, 5);
    }
  }
}

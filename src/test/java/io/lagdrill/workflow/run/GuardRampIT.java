package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A guard at 80% of 5,000 statements a second, held against Postgres's own count of them. */
class GuardRampIT {
  private static final double CAPACITY = 5000;

  @TempDir Path dir;

  private record Count(double seconds, long statements) {}

  @Test
  void noSecondPassesTheCapacityHoweverTheDrainStarts() throws Exception {
    Sandbox sandbox = TestServers.shared().sandbox().orElse(null);
    assumeTrue(sandbox != null);
    Path drill =
        Lagdrill.drill(
            dir,
            """
              capacity: {qps: 5k}
            workload: {rate: 1k/s, sizes: 200B, topics: {orders: {partitions: 6}}}
            groups: {g: {consumers: 6}}
            breaker: {open_for: 2s}
            phases: [{backlog: {rate: 50k/s, until: 400k, timeout: 3m}}, {recovery: {budget: 10m}}]
            guards: [{when: db.qps > 80%, then: throttle_drain}]
            """);
    try (RunningDrill rehearsal = RunningDrill.start(drill)) {
      rehearsal.await("the backlog", () -> rehearsal.run.into("backlog", 1));
      assertHeldToTheTarget("the start", rehearsal);

      rehearsal.ctl("pause");
      rehearsal.await("the pause", () -> latest(rehearsal, "drain.rate") == 0);
      rehearsal.ctl("continue");
      assertHeldToTheTarget("a pause", rehearsal);

      sandbox.killPostgres();
      try {
        rehearsal.awaitEvent("the breaker of g opens");
        int rows = rehearsal.run.record().series().size();
        rehearsal.await("another second", () -> rehearsal.run.record().series().size() > rows + 1);
        assertThat(List.of(latest(rehearsal, "db.qps"), latest(rehearsal, "db.rows")))
            .as("a dead server has no rates")
            .allMatch(rate -> rate.isNaN());
      } finally {
        sandbox.startPostgres();
      }
      assertHeldToTheTarget("a crash of Postgres", rehearsal);

      rehearsal.ctl("abort");
      rehearsal.ends(3);
      rehearsal.resume();
      assertHeldToTheTarget("a resume", rehearsal);
      rehearsal.ctl("abort");
      assertThat(rehearsal.ends(3).out()).contains("ramping up");
    }
  }

  private static double latest(RunningDrill rehearsal, String column) {
    TimeSeries series = rehearsal.run.record().series();
    return series.value(column, series.size() - 1);
  }

  /** Counts from before the drain starts until it has written as much as twelve seconds allow. */
  private static void assertHeldToTheTarget(String after, RunningDrill rehearsal)
      throws SQLException {
    List<Count> counts = new ArrayList<>();
    try (Connection connection = TestServers.shared().servers().postgres().connect();
        PreparedStatement query =
            connection.prepareStatement(
                "SELECT extract(epoch FROM clock_timestamp()), sum(calls) FROM"
                    + " pg_stat_statements(false) WHERE toplevel")) {
      rehearsal.await(
          "the drain after " + after,
          () -> {
            try (ResultSet row = query.executeQuery()) {
              row.next();
              counts.add(new Count(row.getDouble(1), row.getLong(2)));
            } catch (SQLException e) {
              throw new AssertionError(e);
            }
            return counts.getLast().statements() - counts.get(0).statements() > 12 * 3800;
          });
    }
    List<Double> rates = new ArrayList<>();
    for (Count from : counts) {
      counts.stream()
          .filter(to -> to.seconds() >= from.seconds() + 1)
          .findFirst()
          .ifPresent(to ->
              rates.add((to.statements() - from.statements()) / (to.seconds() - from.seconds())));
    }
    // A busy machine may hold the drain up for some seconds, so only the better ones are judged.
    double usual = rates.stream().sorted().skip(rates.size() * 3L / 4).findFirst().orElseThrow();
    System.out.printf(
        "after %s: at most %.0f statements a second, usually %.0f%n",
        after, Collections.max(rates), usual);
    assertThat(Collections.max(rates))
        .as("the busiest second after " + after)
        .isLessThanOrEqualTo(CAPACITY);
    assertThat(usual).as("after " + after).isCloseTo(3800, withinPercentage(10));
  }
}

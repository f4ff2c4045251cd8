package io.lagdrill.runtime.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TcpProxy;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cuts and stalls connections to Postgres at the worst moments of a transaction. */
class BrokenConnectionsIT {
  /** Every value contains this, so it is sent in the middle of a COPY or a batch of inserts. */
  private static final String MID_WRITE = "\"status\"";

  /**
   * This is a four-letter group name as a parameter, which is sent after the rows and before the
   * checkpoint is updated.
   */
  private static final String BEFORE_COMMIT = "\0\0\0\4%s\0";

  /** These two are replies of the server, which the client then never receives. */
  private static final String CHECKPOINT_MOVED = "UPDATE 1";

  private static final String COMMITTED = "COMMIT\0Z";
  private static final List<String> GROUPS = List.of("bulk", "keys");

  @TempDir Path dir;

  @Test
  void cutMidWriteBeforeCommitAndAfterIt() throws Exception {
    assertSurvives(TcpProxy.Fate.CUT, MID_WRITE, BEFORE_COMMIT, CHECKPOINT_MOVED, COMMITTED);
  }

  /** The server keeps the silent session, and with it the locks on its rows and checkpoints. */
  @Test
  @Tag("slow")
  void stalledMidWriteBeforeCommitAndAfterIt() throws Exception {
    assertSurvives(TcpProxy.Fate.STALL, MID_WRITE, BEFORE_COMMIT, CHECKPOINT_MOVED, COMMITTED);
  }

  private void assertSurvives(TcpProxy.Fate fate, String... moments) throws Exception {
    URI server = URI.create(TestServers.shared().postgresUrl());
    try (TcpProxy proxy = new TcpProxy(server);
        RunningDrill running = RunningDrill.start(drill(server, proxy))) {
      ObservedRun run = running.run;
      awaitWritesAfterFailures(running, 0);
      int failures = 0;
      for (String moment : moments) {
        for (String group : GROUPS) {
          proxy.spring(run.names().sinkApplicationName(group), moment.formatted(group), fate);
        }
        awaitWritesAfterFailures(running, ++failures);
      }
      assertThat(
              TestSql.number(
                  "SELECT count(*) FROM pg_stat_activity WHERE xact_start < now() - interval '25s'"
                      + " AND application_name LIKE 'lagdrill-%s-%%'"
                          .formatted(run.names().drain())))
          .as("abandoned transactions")
          .isZero();
      running.ctl("skip");
      assertThat(running.command().finish().exit()).isIn(0, 4);
      for (String group : GROUPS) {
        running.assertExactlyOnce(group);
        assertThat(run.audit(group).redelivered())
            .as("after a commit that was not heard of")
            .isPositive();
      }
      assertThat(run.rebalances()).isZero();
    }
  }

  /** Waits until each group has had that many failed writes, and has written since. */
  private static void awaitWritesAfterFailures(RunningDrill running, int failures) {
    Map<String, Long> then = new HashMap<>();
    running.await(
        "writes after failure " + failures,
        () -> {
          Tally tally = running.run.tally();
          int flowing = 0;
          for (String name : GROUPS) {
            GroupTally group = tally.group(name);
            long drained = group.count(GroupTally.Counter.DRAINED);
            if (group.count(GroupTally.Counter.FAILED_WRITES) >= failures
                && drained > then.computeIfAbsent(name, first -> drained)) {
              flowing++;
            }
          }
          return flowing == GROUPS.size();
        });
  }

  private Path drill(URI server, TcpProxy proxy) throws IOException {
    return Lagdrill.drill(
        dir,
        TestServers.shared().bootstrap(),
        "postgresql://%s@127.0.0.1:%d%s?sslmode=disable"
            .formatted(server.getRawUserInfo(), proxy.port(), server.getPath()),
        """
        workload: {rate: 300/s, sizes: 1KB, topics: {orders: {partitions: 2}}}
        groups:
          bulk: {sink: {mode: copy}}
          keys: {sink: {mode: batch}}
        breaker: {open_for: 500ms, connection_wait: 5s}
        phases:
          - steady: {for: 20m}
          - recovery: {budget: 2m}
        """);
  }
}

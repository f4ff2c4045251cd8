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

/** Connections to Postgres that end or fall silent at the worst moments of a transaction. */
class BrokenConnectionsIT {
  /** In every value, so it passes in the middle of a COPY or of a batch of inserts. */
  private static final String MID_WRITE = "\"status\"";

  /** A group's four letters as a parameter: its rows are written, and its checkpoint is not. */
  private static final String BEFORE_COMMIT = "\0\0\0\4%s\0";

  /** The server's answers, which the client then never hears. */
  private static final String CHECKPOINT_MOVED = "UPDATE 1";

  private static final String COMMITTED = "COMMIT\0Z";
  private static final List<String> GROUPS = List.of("bulk", "keys");

  @TempDir Path dir;

  @Test
  void cutMidWriteBeforeCommitAndAfterIt() throws Exception {
    withstand(TcpProxy.Fate.CUT, MID_WRITE, BEFORE_COMMIT, CHECKPOINT_MOVED, COMMITTED);
  }

  /** The server keeps the silent session, and with it the locks on its rows and checkpoints. */
  @Test
  @Tag("slow")
  void stalledMidWriteBeforeCommitAndAfterIt() throws Exception {
    withstand(TcpProxy.Fate.STALL, MID_WRITE, BEFORE_COMMIT, CHECKPOINT_MOVED, COMMITTED);
  }

  private void withstand(TcpProxy.Fate fate, String... moments) throws Exception {
    URI server = URI.create(TestServers.shared().postgresUrl());
    try (TcpProxy proxy = new TcpProxy(server);
        RunningDrill rehearsal = RunningDrill.start(drill(server, proxy))) {
      ObservedRun run = rehearsal.run;
      awaitFlow(rehearsal, 0);
      int failures = 0;
      for (String moment : moments) {
        for (String group : GROUPS) {
          proxy.spring(run.names().application(group), moment.formatted(group), fate);
        }
        awaitFlow(rehearsal, ++failures);
      }
      assertThat(
              TestSql.number(
                  "SELECT count(*) FROM pg_stat_activity WHERE xact_start < now() - interval '25s'"
                      + " AND application_name LIKE 'lagdrill-%s-%%'"
                          .formatted(run.names().drain())))
          .as("abandoned transactions")
          .isZero();
      rehearsal.ctl("skip");
      assertThat(rehearsal.command().finish().exit()).isIn(0, 4);
      for (String group : GROUPS) {
        rehearsal.assertExactlyOnce(group);
        assertThat(run.audit(group).redelivered())
            .as("after a commit that was not heard of")
            .isPositive();
      }
      assertThat(run.rebalances()).isZero();
    }
  }

  /** Until each group has had so many failed writes, and has written since. */
  private static void awaitFlow(RunningDrill rehearsal, int failures) {
    Map<String, Long> then = new HashMap<>();
    rehearsal.await(
        "writes after failure " + failures,
        () -> {
          Tally tally = rehearsal.run.tally();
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

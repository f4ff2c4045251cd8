package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.Servers;
import io.lagdrill.runtime.fleet.LocalExecutor;
import io.lagdrill.runtime.source.RunFormats;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import io.lagdrill.workflow.servers.Provisioner;
import io.lagdrill.workflow.servers.RunResources;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A drill can be stopped whatever has become of its terminal or its files. */
class EmergencyStopIT {
  private static final String ENDLESS =
      """
      workload: {rate: 200/s, sizes: 100B, topics: {orders: {partitions: 1}}}
      groups: {billing: {}}
      phases: [{steady: {for: 10m}}]
      """;

  /** Gives a program a pipe that is full, and that nobody reads, for both of its outputs. */
  private static final String FULL_PIPE =
      "use Fcntl; $^F = 100; pipe R, W; fcntl W, F_SETFL, O_NONBLOCK; 1 while syswrite W, 'x';"
          + " fcntl W, F_SETFL, 0; open STDOUT, '>&W'; open STDERR, '>&W'; exec @ARGV";

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullPipeHoldsUpNeitherTheDrillNorItsEnd(boolean bySignal) throws Exception {
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    try (Lagdrill.Running live =
        Lagdrill.spawnUnder(
            List.of("perl", "-e", FULL_PIPE),
            "run",
            Lagdrill.drill(dir, ENDLESS),
            "-y",
            "--out",
            run.path())) {
      live.await("the load", () -> run.into("steady", 2));
      if (bySignal) {
        live.signal("TERM");
      } else {
        Lagdrill.run("ctl", run.path(), "abort").exits(0);
      }
      live.finish().exits(bySignal ? 143 : 3);
    }
    assertThat(run.audit("billing").stored()).isPositive();
    Lagdrill.run("clean", run.path()).exits(0);
  }

  @Test
  void aBadCellStopsNeitherAbortNorAuditNorClean() throws Exception {
    try (RunningDrill rehearsal = RunningDrill.start(Lagdrill.drill(dir, ENDLESS))) {
      rehearsal.await("the load", () -> rehearsal.run.into("steady", 2));
      Path series = rehearsal.run.path().resolve("series.csv");
      try (FileChannel file = FileChannel.open(series, StandardOpenOption.WRITE)) {
        file.write(ByteBuffer.wrap(new byte[] {'x'}), Files.readString(series).indexOf('\n') + 1);
      }
      rehearsal.ctl("abort");
      assertThat(rehearsal.ends(5).err()).contains("series.csv is damaged at line 2");
      assertThat(Lagdrill.run("audit", rehearsal.run.path()).exits(0).out())
          .contains("The audit is clean");
    }
  }

  @Test
  void aWriteThatHangsHoldsUpNoOrder() throws Exception {
    try (RunningDrill rehearsal =
        RunningDrill.start(
            Lagdrill.drill(
                dir, ENDLESS.replace("10m}}", "3s}}, {steady: {name: more, for: 10m}}")))) {
      rehearsal.awaitAcknowledged(1);

      // Opening a FIFO for writing waits for a reader, as a write to a hung disk waits.
      Path fifo = rehearsal.run.path().resolve(".ledger.json.new");
      Eventually.holds(() -> assertThat(HostFailuresIT.system("mkfifo", fifo.toString())).isTrue());
      try {
        rehearsal.command().awaitOutput("more begins");
        rehearsal.ctl("abort");
        rehearsal.command().awaitOutput("aborted by ctl");
      } finally {
        Path aside = Files.move(fifo, dir.resolve("fifo"));
        FileChannel.open(aside, StandardOpenOption.READ, StandardOpenOption.WRITE).close();
      }
      rehearsal.ends(3);
    }
  }

  @Test
  void loadAndDrainStopByThemselvesWhenNoOrderComes() throws Exception {
    Drill drill =
        DrillLoader.parse(
            "name: test\n" + ENDLESS.replace("{billing: {}}", "{billing: {sink: {mode: none}}}"));
    String id = RunNames.newId();
    RunNames names = RunNames.of(drill, id, id);
    Servers servers = TestServers.shared().servers();
    new Provisioner(drill, names, servers).topics(1, Duration.ofMinutes(1), ids -> {});
    LocalExecutor crew =
        new LocalExecutor("run", drill, names, servers, 1, new RunFormats(drill, names));
    try {
      GroupOrder slow =
          new GroupOrder(
              ConsumerActivity.RUNNING,
              100,
              1,
              drill.group("billing").sink(),
              GroupOrder.ConsumerFaults.NONE);
      crew.order(
          new Order(
              new LoadOrder(200, LoadOrder.NO_QUOTA, drill.workload().shares()),
              Map.of("billing", slow)));
      Thread.sleep(Order.EXPIRY.plusSeconds(3).toMillis());
      Tally then = crew.tallies().get("run");
      Thread.sleep(1500);
      Tally now = crew.tallies().get("run");
      assertThat(now.load().sent()).isPositive().isEqualTo(then.load().sent());
      assertThat(now.group("billing").count(GroupTally.Counter.DRAINED))
          .isLessThan(now.load().sent())
          .isEqualTo(then.group("billing").count(GroupTally.Counter.DRAINED));
    } finally {
      crew.stop(Duration.ZERO);
      RunResources.stale(servers).forEach(run -> run.remove(servers));
    }
  }
}

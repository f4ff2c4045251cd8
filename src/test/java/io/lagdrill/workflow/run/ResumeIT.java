package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.Json;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestSql;
import io.lagdrill.workflow.control.ControlRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run that is stopped in each way and in each phase, and carried on. */
class ResumeIT {
  @TempDir Path dir;

  @Test
  void oneRunOutlivesCtrlCAKillAndAnAbort() throws Exception {
    Path broken = dir.resolve("broken");
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 500/s, sizes: 100B, topics: {orders: {partitions: 2}}}
            groups:
              keyed: {consumers: 2, max_rate: 1k/s}
              bulk: {max_rate: 1k/s, sink: {mode: copy}, consumer: {group.protocol: consumer}}
            phases:
              - warmup: {for: 10m}
              - backlog: {rate: 1k/s, until: 5k, timeout: 5m}
              - recovery: {budget: 5m}
            faults:
              - {during: warmup, do: command, for: 10m, %1$s}
              - {during: backlog, do: command, for: 10m, %1$s}
              - {during: backlog, do: slow_database, for: 10m}
              - {during: recovery, do: lock_table, for: 10m}
            """
                .formatted("command: [mkdir, '%1$s'], undo: [rmdir, '%1$s']".formatted(broken)));
    try (RunningDrill rehearsal = RunningDrill.spawn(drill, "256m")) {
      ObservedRun run = rehearsal.run;
      rehearsal.await("the first fault", () -> Files.exists(broken));
      assertThat(Lagdrill.run("resume", run.path()).exits(2).err()).contains("another lagdrill");
      assertThat(rehearsal.command().signal("INT").finish().exits(130).out())
          .contains("lagdrill resume");
      assertThat(broken).doesNotExist();
      assertThat(Lagdrill.report(run.path()).get("verdict").asText()).isEqualTo("interrupted");

      rehearsal.resumeSpawned();
      rehearsal.awaitEvent("resumed after");
      rehearsal.ctl("skip");
      rehearsal.await("the second fault", () -> Files.exists(broken));
      rehearsal.awaitAcknowledged(500);
      rehearsal.command().close();
      Lagdrill.run("audit", run.path()).exits(0);
      assertThat(run.audit("keyed").lost()).isZero();
      assertThat(run.audit("keyed").pending()).isPositive();
      assertThat(broken).exists();

      rehearsal.resume();
      rehearsal.awaitEvent("is locked");
      assertThat(broken).doesNotExist();
      rehearsal.ctl("abort");
      rehearsal.ends(3);
      assertThat(run.record().progress().state().phases().get(1).peakLag())
          .as("the backlog, which is topped up and not built again")
          .isBetween(5000L, 5050L);

      rehearsal.resume();
      assertThat(rehearsal.ends(4).out()).contains("disturbed by resume");
      assertThat(run.events("resumed after a gap")).hasSize(3);
      assertThat(run.record().faults()).hasSize(4).allMatch(fault -> fault.undone() != null);
      assertThat(
              TestSql.number(
                  "SELECT count(*) FROM pg_trigger WHERE tgrelid = '%s'::regclass"
                      .formatted(run.names().table("keyed"))))
          .isZero();
      rehearsal.assertExactlyOnce("keyed");
      rehearsal.assertExactlyOnce("bulk");
      assertThat(Lagdrill.run("resume", run.path()).exits(2).err()).contains("every phase has run");
    }
  }

  @Test
  void anAbortThatWaitsAtTheStartIsObeyedBeforeAnythingIsSent() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 1k/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups: {billing: {sink: {mode: none}}}
            phases: [{warmup: {for: 10m}}]
            """);
    try (RunningDrill rehearsal = RunningDrill.start(drill)) {
      ObservedRun run = rehearsal.run;
      rehearsal.awaitAcknowledged(1);
      rehearsal.ctl("abort");
      rehearsal.ends(3);
      long sent = run.tally().load().sent();
      leave(run, ControlRequest.Verb.NOTE, Instant.now().minusSeconds(60));
      leave(run, ControlRequest.Verb.ABORT, Instant.now().plusSeconds(60));
      rehearsal.resume();
      rehearsal.ends(3);
      assertThat(run.tally().load().sent()).isEqualTo(sent);
      assertThat(run.events("resumed after")).hasSize(1);
      assertThat(run.events("left behind")).as("the request of a sender long dead").isEmpty();
    }
  }

  private static void leave(ObservedRun run, ControlRequest.Verb verb, Instant at)
      throws IOException {
    Path file = run.path().resolve("ctl-" + verb);
    Files.writeString(file, Json.write(new ControlRequest(verb, "left behind", null, null, null)));
    Files.setLastModifiedTime(file, FileTime.from(at));
  }

  @Test
  void aRunKilledAfterItsLastPhaseIsResumedForItsUndoAndItsVerdict() throws Exception {
    // The first undo hangs until the test lets it go, which holds the run between drill and audit.
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 100/s, topics: {orders: {partitions: 1}}}
            groups: {stores: {}}
            phases: [steady: {for: 1s}]
            faults:
              - during: steady
                do: command
                for: 10m
                command: ['true']
                undo: [sh, -c, 'mkdir "$0" || exit 0; while [ -d "$0" ]; do sleep 1; done', '%s']
            """
                .formatted(dir.resolve("undoing")));
    try (RunningDrill rehearsal = RunningDrill.spawn(drill, "256m")) {
      rehearsal.await("the undo", () -> Files.exists(dir.resolve("undoing")));
      rehearsal.command().signal("INT").awaitOutput("Ctrl-C again");
      assertThat(rehearsal.command().signal("INT").finish().exits(130).err())
          .contains("Quit on a second signal");
      assertThat(rehearsal.run.record().faults()).allMatch(fault -> fault.undone() == null);

      rehearsal.resume();
      rehearsal.ends(0);
      assertThat(rehearsal.run.record().faults()).allMatch(fault -> fault.undone() != null);
    }
  }

  /** The sandbox dies with the run, in the middle of a drain. */
  @Test
  @Tag("slow")
  void onTheSandboxAfterAKillInTheRecovery() throws Exception {
    Path drill =
        Files.writeString(
            dir.resolve("drill.yaml"),
            """
            name: test
            workload: {rate: 5k/s, topics: {orders: {partitions: 3}}}
            groups: {stores: {max_rate: 2k/s}}
            phases: [backlog: {until: 20k, timeout: 2m}, recovery: {budget: 3m}]
            """);
    try (RunningDrill rehearsal = RunningDrill.spawn(drill, "256m")) {
      rehearsal.awaitMore("stores", GroupTally.Counter.DRAINED, 2000);
      rehearsal.command().close();
      Lagdrill.run("audit", rehearsal.run.path()).exits(0);
      rehearsal.resume();
      rehearsal.ends(4);
      assertThat(rehearsal.run.audit("stores").acknowledged()).isEqualTo(20_000);
      assertThat(rehearsal.run.audit("stores").stored()).isEqualTo(20_000);
    }
  }
}

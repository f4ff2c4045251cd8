package io.lagdrill.runtime.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.journal.TimeSeries;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that each fault has its documented effect, and is undone. */
class FaultsIT {
  private static final String START =
      """
      workload: {rate: 200/s, sizes: 100B, topics: {orders: {partitions: 4}}}
      groups: {stores: {}}
      """;

  @TempDir Path dir;

  @Test
  void cleanEndsTheCommandOfAKilledRunAndUndoesIt() throws Exception {
    Path undone = dir.resolve("undone");
    Path drill =
        Lagdrill.drill(
            dir,
            START
                + """
                phases: [steady: {for: 10m}]
                faults:
                  - {during: steady, do: command, for: 10m, command: [sleep, '300'], undo: [touch, '%s']}
                """
                    .formatted(undone));
    ProcessHandle orphan;
    try (RunningDrill running = RunningDrill.spawn(drill, "256m")) {
      running.awaitEvent("\"pid\"");
      orphan = ProcessHandle.of(running.run.record().faults().get(0).process().pid()).orElseThrow();
      running.command().close();
      assertThat(orphan.info().command()).isPresent();
      assertThat(undone).doesNotExist();
    }
    assertThat(undone).exists();
    assertThat(orphan.info().command()).isEmpty();
  }

  @Test
  void anUndoThatFailsEndsTheDrillAndIsRetriedLater() throws Exception {
    Path needed = dir.resolve("needed");
    Path drill =
        Lagdrill.drill(
            dir,
            START
                + """
                phases: [steady: {for: 10m}]
                faults:
                  - {during: steady, do: command, for: 1ms, command: ['true'], undo: [rm, '%s']}
                """
                    .formatted(needed));
    try (RunningDrill running = RunningDrill.start(drill)) {
      assertThat(running.ends(5).out()).contains("could not be undone", "still in force");
      assertThat(Lagdrill.run("resume", running.run.path()).exits(2).err())
          .contains("still in force");
      Files.createFile(needed);
    }
    assertThat(needed).doesNotExist();
  }

  @Test
  void aFaultThatNeverTookEffectIsNoPassAndAnAddedConsumerStaysPaused() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            START
                + """
                phases: [backlog: {for: 4s}]
                faults:
                  - {during: backlog, after: 1s, do: add_consumer}
                  - {during: backlog, do: command, command: [/no/such/program], undo: ['true']}
                """);
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.ends(4);
      assertThat(Lagdrill.report(running.run.path()).get("reason").asText())
          .contains("never took effect", "`/no/such/program` cannot be run");
      assertThat(running.run.audit("stores").stored()).isZero();
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void faultsOnAGroupDoWhatTheySay(String protocol) throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 500/s, sizes: 100B, topics: {orders: {partitions: 4}}}
            groups:
              stores: {consumers: 2, sink: {mode: copy}, consumer: {group.protocol: %s}}
            phases:
              - steady: {name: slow, for: 8s}
              - steady: {name: drop, for: 8s}
              - steady: {name: stall, for: 20s}
              - steady: {name: kill, for: 60s}
            faults:
              - {during: slow, do: slow_database, for: 6s}
              - {during: drop, do: drop_connections, for: 1s, every: 4s}
              - {during: stall, do: stall_consumer, for: 12s}
              - {during: kill, do: kill_consumer, for: 20s}
            """
                .formatted(protocol));
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.ends(0);
      ObservedRun run = running.run;
      System.out.println(
          run.record().events().stream()
              .map(event -> "%.0f %s%n".formatted(event.elapsed(), event.text()))
              .toList());
      running.assertExactlyOnce("stores");
      assertThat(largest(run, "db.latency", "slow")).isGreaterThan(0.49);
      assertThat(run.events("are dropped")).hasSize(2);
      assertThat(largest(run, "count.failed_writes.stores", "drop")).isPositive();
      assertThat(largest(run, "count.assignments.stores", "stall"))
          .isGreaterThan(largest(run, "count.assignments.stores", "drop"));
      assertThat(largest(run, "lag.age", "kill"))
          .as("it never left the group, so its partitions wait for the session timeout")
          .isGreaterThan(15);
      assertThat(run.rebalances()).as("other than those that the drill ordered").isZero();
    }
  }

  private static double largest(ObservedRun run, String column, String phase) {
    TimeSeries series = run.record().series();
    return IntStream.range(0, series.size())
        .filter(row -> series.phase(row).equals(phase))
        .mapToDouble(row -> series.value(column, row))
        .filter(Double::isFinite)
        .max()
        .orElseThrow();
  }

  @Test
  void onlyWrittenMessagesWithoutACommittedOffsetCountAsRedelivered() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 200/s, sizes: 100B, topics: {orders: {partitions: 4}}}
            groups:
              added: {consumers: 2, max_rate: 2k/s, consumer: {heartbeat.interval.ms: 300}}
              killed: {consumers: 2, max_rate: 2k/s, consumer: {session.timeout.ms: 2000, heartbeat.interval.ms: 300}}
            phases:
              - backlog: {rate: 40k/s, until: 16k}
              - recovery: {budget: 2m}
            faults:
              - {during: recovery, after: 2s, do: add_consumer, group: added, for: 2s}
              - {during: recovery, after: 2s, do: kill_consumer, group: killed, for: 2s}
            """);
    try (RunningDrill running = RunningDrill.start(drill)) {
      running.ends(0);
      // Each consumer had read thousands of messages ahead. It commits its offsets four times a
      // second.
      assertThat(List.of("added", "killed"))
          .allSatisfy(group -> assertThat(running.run.audit(group).redelivered()).isLessThan(1000));
    }
  }
}

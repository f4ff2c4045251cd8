package io.lagdrill.runtime.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkersIT {
  private static final String DRILL =
      """
      workers: 2
      workload: {rate: 2k/s, sizes: 200B, topics: {orders: {partitions: 4}}}
      groups:
        billing: {consumers: 3, sink: {pool: 4}}
      phases:
        - backlog: {until: 10001, timeout: 2m}
        - recovery: {budget: 3m}
      """;

  @TempDir Path dir;

  @Test
  void twoWorkersShareADrillAndLeaveOneRecord() throws Exception {
    Path drill = Lagdrill.drill(dir, DRILL);
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Lagdrill.Running early = Lagdrill.start("worker", drill, "--name", "east");
    Lagdrill.Running coordinator =
        Lagdrill.start("run", drill, "--yes", "--keep", "--out", run.path())
            .awaitOutput("1 of 2 workers");
    Lagdrill.Running late =
        Lagdrill.start("worker", drill, "--name", "west", "--set", "groups.billing.consumers=9");

    coordinator.finish().exits(0);

    early.finish().exits(0);
    late.finish().exits(0);
    assertThat(run.storedAll("billing").acknowledged()).isEqualTo(10_001);
    Map<String, Tally> tallies = run.record().progress().tallies();
    assertThat(tallies.keySet()).map(name -> name.substring(0, 4)).containsExactly("east", "west");
    assertThat(tallies.values())
        .allMatch(tally -> tally.load().sent() > 0 && tally.cpuSeconds() > 0)
        .allMatch(tally -> tally.group("billing").count(GroupTally.Counter.DRAINED) > 0);
    assertThat(run.record().workers()).anyMatch(row -> row.share() == 0.5 && row.loadRate() > 0);
    String id = run.record().header().run();
    assertThat(controlTopic(id)).contains("\"quota\"").doesNotContain("postgres", "127.0.0.1");
    assertThat(Lagdrill.run("clean", run.path()).exits(0).out())
        .contains("3 topics, 3 groups and 1 schema");
  }

  private static String controlTopic(String run) {
    ControlTopics controlTopics = new ControlTopics(TestServers.shared().servers().kafka(), run);
    List<TopicPartition> both =
        List.of(controlTopics.coordinatorPartition(), controlTopics.reportPartition());
    StringBuilder text = new StringBuilder();
    try (KafkaConsumer<byte[], byte[]> consumer =
        InternalClients.controlConsumer(controlTopics.kafka())) {
      consumer.assign(both);
      consumer.seekToBeginning(both);
      Map<TopicPartition, Long> ends = consumer.endOffsets(both);
      while (both.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer
            .poll(Duration.ofMillis(100))
            .forEach(record -> text.append(new String(record.value(), UTF_8)));
      }
    }
    return text.toString();
  }

  @Test
  void aWorkerWithAnotherWorkloadStopsTheRunFromStarting() throws Exception {
    Path drill = Lagdrill.drill(dir, DRILL);
    Lagdrill.Running worker =
        Lagdrill.start("worker", drill, "--name", "odd", "--set", "workload.sizes=1KB");

    Lagdrill.Result run = Lagdrill.run("run", drill, "--yes", "--out", dir.resolve("run"));

    assertThat(run.exits(2).err()).contains("worker odd has different workload settings");
    assertThat(worker.finish().exits(2).err()).contains("has different workload settings");
    assertThat(dir.resolve("run")).doesNotExist();
  }

  @Test
  void aWorkerGivesUpOnARunThatNeverComes() throws Exception {
    assertThat(Lagdrill.run("worker", Lagdrill.drill(dir, DRILL), "--wait", "300ms").exits(2).err())
        .contains("no run of test called for workers within 300ms");
  }
}

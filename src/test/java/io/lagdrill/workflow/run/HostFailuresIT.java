package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When lagdrill itself cannot go on, it stops the load, says why, and leaves the run readable. */
class HostFailuresIT {

  @TempDir Path dir;

  @Test
  void aFullDiskUnderTheRunDirectory() throws Exception {
    Path disk = Files.createDirectory(dir.resolve("disk"));
    assumeTrue(system("mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk.toString()));
    try (RunningDrill rehearsal = RunningDrill.start(endless(""), disk.resolve("run"))) {
      rehearsal.awaitAcknowledged(1);
      try (OutputStream filler = Files.newOutputStream(disk.resolve("filler"))) {
        assertThatThrownBy(() -> filler.write(new byte[24 << 20])).hasMessageContaining("space");
      }
      assertBroken(rehearsal, "No space left on device");
    } finally {
      assertThat(system("umount", disk.toString())).isTrue();
    }
  }

  @Test
  void aConsumerThreadThatDies() throws Exception {
    try (RunningDrill rehearsal = RunningDrill.start(endless(""))) {
      rehearsal.awaitAcknowledged(1);
      Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().equals("fragile-1"))
          .forEach(Thread::interrupt);
      assertBroken(rehearsal, "consumer fragile-1");
    }
  }

  @Test
  void aProducersNetworkThreadThatDies() throws Exception {
    try (RunningDrill rehearsal =
        RunningDrill.start(endless("metric.reporters: '" + Fatal.class.getName() + "'"))) {
      assertBroken(rehearsal, "a producer stopped: no more of this");
    }
  }

  /** Kafka registers a topic's metrics on its network thread, with the first send. */
  public static final class Fatal extends JmxReporter {
    @Override
    public void metricChange(KafkaMetric metric) {
      if (metric.metricName().group().equals("producer-topic-metrics")) {
        throw new InternalError("no more of this");
      }
    }
  }

  @Test
  @Tag("slow")
  void runningOutOfMemory() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 500/s, sizes: 100KB, producer: {compression.type: zstd}, compressibility: 50,
              topics: {orders: {partitions: 4}}}
            groups:
              greedy: {consumers: 4, consumer: {max.poll.records: 100000}}
            phases: [backlog: {until: 3k, timeout: 3m}, recovery: {budget: 2m}]
            """);
    try (RunningDrill rehearsal = RunningDrill.spawn(drill, "128m")) {
      assertBroken(rehearsal, "out of memory");
      rehearsal.resumeSpawned();
      rehearsal.ends(4);
      rehearsal.assertExactlyOnce("greedy");
    }
  }

  /** What a laptop's lid does, where the clock counts the time asleep. */
  @Test
  @Tag("slow")
  void aProcessThatStandsStill() throws Exception {
    try (RunningDrill rehearsal = RunningDrill.spawn(endless(""), "256m")) {
      rehearsal.awaitAcknowledged(1);
      rehearsal.command().signal("STOP");
      Thread.sleep(12_000);
      rehearsal.command().signal("CONT");
      assertBroken(rehearsal, "stood still");
    }
  }

  @Test
  void aStallOfItsOwnIsNamedAndFailsNoBudget() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 5k/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups: {paced: {max_rate: 1k/s}}
            phases: [backlog: {until: 4k, timeout: 2m}, recovery: {budget: 7500ms, timeout: 2m}]
            """);
    try (RunningDrill rehearsal = RunningDrill.spawn(drill, "256m")) {
      rehearsal.awaitEvent("recovery begins");
      rehearsal.command().signal("STOP");
      Thread.sleep(5000);
      rehearsal.command().signal("CONT");
      rehearsal.ends(4);
      assertThat(Lagdrill.report(rehearsal.run.path()).get("reason").asText())
          .contains("lagdrill itself stood still");
    }
  }

  @Test
  void aTopicThatIsDeletedEndsTheDrillAndIsNamed() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 5k/s, sizes: 100B, topics: {orders: {partitions: 2}}}
            groups: {paced: {max_rate: 10/s}}
            phases: [backlog: {until: 5k, timeout: 2m}, recovery: {budget: 30s}]
            """);
    try (RunningDrill rehearsal = RunningDrill.start(drill);
        Admin admin = TestServers.shared().servers().kafka().admin()) {
      rehearsal.awaitEvent("recovery begins");
      String topic = rehearsal.run.names().topic("orders");
      admin.deleteTopics(List.of(topic)).all().get();
      rehearsal.ends(3);
      assertThat(Lagdrill.report(rehearsal.run.path()).get("reason").asText())
          .contains(topic + " has been deleted");
      assertThat(rehearsal.run.values("recovery", "lag")).doesNotContain(0.0);
      assertThat(Lagdrill.run("resume", rehearsal.run.path()).exits(2).err())
          .contains("has been deleted");
    }
  }

  private Path endless(String producer) throws IOException {
    return Lagdrill.drill(dir, endlessDrill(producer));
  }

  private static void assertBroken(RunningDrill rehearsal, String why) throws IOException {
    Lagdrill.Result result = rehearsal.ends(5);
    assertThat(result.out()).contains("lagdrill resume");
    assertThat(result.err()).doesNotContain("\tat ");
    JsonNode report = Lagdrill.report(rehearsal.run.path());
    assertThat(report.get("verdict").asText()).isEqualTo("interrupted");
    assertThat(report.get("reason").asText()).contains(why);
    assertThat(rehearsal.run.record().audit().groups().values())
        .isNotEmpty()
        .allMatch(audit -> audit.findings().isEmpty());
  }

  static boolean system(String... command) throws InterruptedException {
    try {
      return new ProcessBuilder(command).start().waitFor() == 0;
    } catch (IOException missing) {
      return false;
    }
  }

  private static String endlessDrill(String producer) {
    return """
    workload: {rate: 200/s, producer: {%s}, topics: {orders: {partitions: 1}}}
    groups: {fragile: {}}
    phases: [steady: {for: 10m}]
    """
        .formatted(producer);
  }
}

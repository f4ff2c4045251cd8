package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.testing.TestTopics;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.admin.NewTopic;

/** Kafka's own ProducerPerformance and ConsumerPerformance. */
final class PerfTools {
  /** Both sides produce with these. */
  static final List<String> PRODUCER =
      List.of(
          "acks=all",
          "batch.size=524288",
          "linger.ms=50",
          "buffer.memory=134217728",
          "compression.type=none");

  private static final String CLASSPATH = System.getProperty("java.class.path");

  private PerfTools() {}

  static Speed produce(BenchmarkServers bench, Benchmark.Load load) throws Exception {
    String topic = "peer-" + UUID.randomUUID();
    TestTopics.create(bench.admin, new NewTopic(topic, BenchmarkServers.PARTITIONS, (short) 1));
    bench.settle();
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "org.apache.kafka.tools.ProducerPerformance",
                "--bootstrap-server=" + bench.bootstrap,
                "--topic=" + topic,
                "--num-records=" + load.messages(),
                "--record-size=" + Bytes.parse(load.sizes()).value(),
                "--throughput=-1",
                "--command-property"));
    arguments.addAll(PRODUCER);
    Process tool = BenchmarkServers.java(CLASSPATH, arguments.toArray(String[]::new));
    Speed speed = Speed.of(load.messages(), List.of(tool), () -> bench.messages(topic));
    assertThat(bench.messages(topic)).isEqualTo(load.messages());
    bench.admin.deleteTopics(List.of(topic)).all().get();
    return speed;
  }

  static Speed consume(BenchmarkServers bench, String topic, long messages) throws Exception {
    String group = "peer-" + UUID.randomUUID();
    bench.settle(topic);
    Process tool =
        BenchmarkServers.java(
            CLASSPATH,
            "org.apache.kafka.tools.ConsumerPerformance",
            "--bootstrap-server=" + bench.bootstrap,
            "--topic=" + topic,
            "--group=" + group,
            "--num-records=" + messages,
            "--command-property=max.poll.records=1000",
            "--command-property=auto.commit.interval.ms=250");
    Speed speed = Speed.of(messages, List.of(tool), () -> bench.committed(group));
    assertThat(bench.committed(group)).isEqualTo(messages);
    return speed;
  }
}

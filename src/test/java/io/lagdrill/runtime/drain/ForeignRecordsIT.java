package io.lagdrill.runtime.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.RunningDrill;
import io.lagdrill.testing.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drains a topic that also holds records which the run's producers did not send. */
class ForeignRecordsIT {
  @TempDir Path dir;

  @Test
  void markersAbortsAndTombstonesDrainToZeroAndARepeatIsCounted() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            """
            workload: {rate: 200/s, sizes: 100B, topics: {orders: {partitions: 1}}}
            groups:
              keyed: {sink: {mode: batch}}
              bulk: {sink: {mode: copy}, consumer: {group.protocol: consumer}}
              reads: {sink: {mode: none}}
            phases:
              - backlog: {for: 10m}
              - recovery: {budget: 2m}
            """);
    Map<String, Object> settings = TestServers.shared().servers().kafka().settings();
    try (RunningDrill running = RunningDrill.start(drill)) {
      ObservedRun run = running.run;
      running.awaitAcknowledged(10);
      running.ctl("pause");
      running.awaitEvent("paused by ctl");
      String topic = run.names().topic("orders");
      ConsumerRecord<byte[], byte[]> first = first(settings, topic);
      ProducerRecord<byte[], byte[]> repeat =
          new ProducerRecord<>(topic, 0, (byte[]) null, first.value(), first.headers());
      settings.put("transactional.id", "stranger-" + UUID.randomUUID());
      try (KafkaProducer<byte[], byte[]> producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(topic, new byte[] {0, 0})).get();
        producer.send(new ProducerRecord<>(topic, new byte[] {1}, null)).get();
        producer.send(repeat).get();
        producer.commitTransaction();
        // The log then ends in an aborted record and a marker, for which no poll gives a record.
        producer.beginTransaction();
        producer.send(repeat).get();
        producer.abortTransaction();
      }
      running.ctl("skip");
      running.ctl("continue");
      running.ends(1);

      assertThat(run.events("caught up after")).hasSize(3);
      assertThat(run.events("passes over records that the drill did not send")).hasSize(3);
      assertThat(run.count("keyed", GroupTally.Counter.BREAKER_OPENS)).isZero();
      assertThat(run.audit("keyed").findings()).isEmpty();
      assertThat(run.audit("keyed").redelivered()).as("suppressed by the key").isEqualTo(1);
      assertThat(run.audit("bulk").findings()).contains("1 duplicated");
    }
  }

  private static ConsumerRecord<byte[], byte[]> first(Map<String, Object> settings, String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      TopicPartition only = new TopicPartition(topic, 0);
      consumer.assign(List.of(only));
      consumer.seek(only, 0);
      return consumer.poll(Duration.ofMinutes(1)).iterator().next();
    }
  }
}

package io.lagdrill.audit;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.Partitions;
import io.lagdrill.drain.Stamped;
import io.lagdrill.error.Failure;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.Stamp;
import io.lagdrill.unit.Bytes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads what is left of a group's partitions, without joining or committing for anyone. */
record LogScan(KafkaAccess kafka, Ledger ledger, List<String> topics, Runnable checkCancelled) {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** What lies past each position. */
  Found read(Map<TopicPartition, OffsetAndMetadata> positions) {
    Map<String, Object> settings = kafka.settings();
    // On a truncated log this goes back to where it diverged, and past retention to its start.
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, (int) (8 * Bytes.MB));
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
    settings.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    Found found = new Found(ledger);
    try (KafkaConsumer<ByteBuffer, ByteBuffer> consumer =
        new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
      Map<TopicPartition, Long> ends = ends(positions.keySet());
      consumer.assign(positions.keySet());
      positions.forEach(consumer::seek);
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (true) {
        ends.entrySet()
            .removeIf(end -> consumer.position(end.getKey(), PATIENCE) >= end.getValue());
        if (ends.isEmpty()) {
          return found;
        }
        checkCancelled.run();
        ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(Duration.ofMillis(200));
        records
            .partitions()
            .forEach(partition -> note(partition, records.records(partition), found));
        if (!records.nextOffsets().isEmpty()) {
          deadline = System.nanoTime() + PATIENCE.toNanos();
        } else if (System.nanoTime() > deadline) {
          throw new Failure("the brokers stopped serving " + ends.keySet().iterator().next());
        }
      }
    }
  }

  /**
   * Past any open transaction, such as a killed producer's: committed messages may lie behind it,
   * and the scan waits for the brokers to abort it.
   */
  private Map<TopicPartition, Long> ends(Set<TopicPartition> partitions) {
    try (Admin admin = kafka.admin()) {
      return Partitions.offsets(admin, partitions, OffsetSpec.latest(), "read where the logs end");
    }
  }

  private void note(
      TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, Found found) {
    int topic = topics.indexOf(partition.topic());
    for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
      byte[] stamp = Stamped.stampOf(record);
      if (stamp != null) {
        found.add(
            Stamp.origin(stamp),
            topic,
            partition.partition(),
            Stamp.sequence(stamp),
            record.offset(),
            Stamp.matches(stamp, record.value()));
      }
    }
  }
}

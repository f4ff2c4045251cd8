package io.lagdrill.runtime.audit;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.message.Stamp;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.StampReader;
import io.lagdrill.infra.kafka.TopicPartitions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Reads the unread part of a group's partitions. It joins no group and commits no offsets. */
record TopicScan(KafkaAccess kafka, Ledger ledger, List<String> topics, Runnable checkCancelled) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Returns the messages from each position to the end of its partition. */
  FoundMessages read(Map<TopicPartition, OffsetAndMetadata> positions) {

    FoundMessages found = new FoundMessages(ledger);
    try (KafkaConsumer<ByteBuffer, ByteBuffer> consumer = InternalClients.auditReader(kafka)) {
      Map<TopicPartition, Long> endOffsets = endOffsets(positions.keySet());
      consumer.assign(positions.keySet());
      positions.forEach(consumer::seek);
      long deadline = System.nanoTime() + TIMEOUT.toNanos();
      while (true) {
        endOffsets
            .entrySet()
            .removeIf(end -> consumer.position(end.getKey(), TIMEOUT) >= end.getValue());
        if (endOffsets.isEmpty()) {
          return found;
        }
        checkCancelled.run();
        ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(Duration.ofMillis(200));
        records
            .partitions()
            .forEach(partition -> collect(partition, records.records(partition), found));
        if (!records.nextOffsets().isEmpty()) {
          deadline = System.nanoTime() + TIMEOUT.toNanos();
        } else if (System.nanoTime() > deadline) {
          throw new DrillException(
              "the brokers stopped serving " + endOffsets.keySet().iterator().next());
        }
      }
    }
  }

  /**
   * Returns the log end offsets, which lie past any open transaction, such as a killed producer's.
   * Committed messages may follow that transaction, so the scan waits for the brokers to abort it.
   */
  private Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions) {
    try (Admin admin = kafka.admin()) {
      return TopicPartitions.offsets(
          admin, partitions, OffsetSpec.latest(), "read where the logs end");
    }
  }

  private void collect(
      TopicPartition partition,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      FoundMessages found) {
    int topic = topics.indexOf(partition.topic());
    for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
      byte[] stamp = StampReader.stampOf(record);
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

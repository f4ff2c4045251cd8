package io.lagdrill.workflow.sample;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.file.SpellingSuggester;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * The latest messages of a topic. They are read without a consumer group, so no offset is
 * committed.
 *
 * @param keys the key of every message read, tombstones included, decoded as ISO 8859-1, or null
 *     for none
 * @param values the values that are not empty
 * @param totalMessages the number of offsets in the whole topic
 * @param perSecond the mean rate over the last day, or over the topic's life if that is shorter
 */
record TopicTail(
    String topic,
    int partitions,
    List<@Nullable String> keys,
    List<byte[]> values,
    long totalMessages,
    double perSecond) {
  /** This many bytes still fit into a file of samples once they are encoded as Base64. */
  private static final long MAX_BYTES = 40 * Bytes.MB;

  private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

  /** Reads from each partition in proportion to its size, so that a hot one keeps its weight. */
  static TopicTail read(KafkaAccess kafka, String topic, int messages) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        InternalClients.sampleReader(kafka, READ_TIMEOUT)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      if (partitions.isEmpty()) {
        throw new UsageException(
            SpellingSuggester.unknown("topic", topic, consumer.listTopics().keySet()));
      }
      Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions);
      Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(partitions));
      long totalMessages =
          ends.values().stream().mapToLong(end -> end).sum()
              - starts.values().stream().mapToLong(start -> start).sum();
      double fraction = Math.min(1, (double) messages / Math.max(1, totalMessages));
      TopicTail tail =
          new TopicTail(
              topic,
              partitions.size(),
              new ArrayList<>(),
              new ArrayList<>(),
              totalMessages,
              rate(consumer, ends));
      consumer.assign(partitions);
      ends.forEach((partition, end) ->
          consumer.seek(
              partition,
              end - (long) Math.ceil(fraction * (end - requireNonNull(starts.get(partition))))));
      tail.fill(consumer, ends);
      if (tail.values.isEmpty()) {
        throw new UsageException("the topic " + topic + " holds no message with a value to sample");
      }
      return tail;
    } catch (AuthorizationException e) {
      throw new UsageException("this Kafka user lacks an ACL to read the topic " + topic, e);
    } catch (KafkaException e) {
      throw new UsageException(
          "cannot read the topic "
              + topic
              + ": "
              + SecretRedactor.redact(DrillException.rootCause(e), kafka.secrets()),
          e);
    }
  }

  private static double rate(
      KafkaConsumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) {
    long now = System.currentTimeMillis();
    Map<TopicPartition, Long> dayAgo = new HashMap<>();
    ends.keySet().forEach(partition -> dayAgo.put(partition, now - Duration.ofDays(1).toMillis()));
    long messages = 0;
    long since = now;
    for (var first : consumer.offsetsForTimes(dayAgo).entrySet()) {
      if (first.getValue() != null) {
        messages +=
            Math.max(0, requireNonNull(ends.get(first.getKey())) - first.getValue().offset());
        since = Math.min(since, first.getValue().timestamp());
      }
    }
    return messages / Math.max(1, (now - since) / 1000.0);
  }

  private void fill(KafkaConsumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends) {
    Set<TopicPartition> unfinished = new HashSet<>(ends.keySet());
    long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
    long bytes = 0;
    while (System.nanoTime() < deadline) {
      unfinished.removeIf(
          partition -> consumer.position(partition) >= requireNonNull(ends.get(partition)));
      if (unfinished.isEmpty()) {
        return;
      }
      consumer.pause(
          ends.keySet().stream().filter(partition -> !unfinished.contains(partition)).toList());
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
        if (record.offset()
            < requireNonNull(ends.get(new TopicPartition(topic, record.partition())))) {
          bytes +=
              Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
          if (bytes > MAX_BYTES && !values.isEmpty()) {
            return;
          }
          keys.add(
              record.key() == null ? null : new String(record.key(), StandardCharsets.ISO_8859_1));
          if (record.serializedValueSize() > 0) {
            values.add(record.value());
          }
        }
      }
    }
  }
}

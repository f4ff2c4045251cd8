package io.lagdrill.runtime.source;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.SecretRedactor;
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
 * @param records the records that were read, tombstones included
 * @param totalMessages the number of offsets in the whole topic
 * @param perSecond the mean rate over the window that was asked for, or over the topic's life if
 *     that is shorter
 */
public record TopicTail(
    String topic,
    int partitions,
    List<ConsumerRecord<byte[], byte[]>> records,
    long totalMessages,
    double perSecond) {
  /** This many bytes still fit into a file of samples once they are encoded as Base64. */
  public static final long MAX_BYTES = 40 * Bytes.MB;

  private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

  /** Reads from each partition in proportion to its size, so that a hot one keeps its weight. */
  public static TopicTail read(KafkaAccess kafka, String topic, int messages, Duration rateWindow) {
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
      Map<TopicPartition, Long> starts = new HashMap<>(consumer.beginningOffsets(partitions));
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      double offsetsPerSecond = rate(consumer, ends, rateWindow);
      long totalMessages =
          ends.values().stream().mapToLong(end -> end).sum()
              - starts.values().stream().mapToLong(start -> start).sum();
      double fraction = Math.min(1, (double) messages / Math.max(1, totalMessages));
      starts.replaceAll((partition, start) ->
          requireNonNull(ends.get(partition))
              - (long) Math.ceil(fraction * (requireNonNull(ends.get(partition)) - start)));
      consumer.assign(partitions);
      starts.forEach(consumer::seek);
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      boolean complete = fill(consumer, ends, records);
      if (records.stream().noneMatch(TopicTail::hasValue)) {
        throw new UsageException("the topic " + topic + " holds no message with a value to sample");
      }
      // Transaction markers and aborted records take offsets too.
      long offsets =
          partitions.stream()
              .mapToLong(partition ->
                  requireNonNull(ends.get(partition)) - requireNonNull(starts.get(partition)))
              .sum();
      return new TopicTail(
          topic,
          partitions.size(),
          records,
          totalMessages,
          offsetsPerSecond * (complete ? (double) records.size() / offsets : 1));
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

  static boolean hasValue(ConsumerRecord<byte[], byte[]> record) {
    return record.serializedValueSize() > 0;
  }

  /** Returns the records that have a value. */
  public List<ConsumerRecord<byte[], byte[]>> messages() {
    return records.stream().filter(TopicTail::hasValue).toList();
  }

  public List<byte[]> values() {
    return messages().stream().map(ConsumerRecord::value).toList();
  }

  /** Returns the key of every record, decoded as ISO 8859-1, or null for none. */
  public List<@Nullable String> keys() {
    List<@Nullable String> keys = new ArrayList<>();
    records.forEach(record ->
        keys.add(
            record.key() == null ? null : new String(record.key(), StandardCharsets.ISO_8859_1)));
    return keys;
  }

  private static double rate(
      KafkaConsumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends, Duration window) {
    long now = System.currentTimeMillis();
    Map<TopicPartition, Long> windowStart = new HashMap<>();
    ends.keySet().forEach(partition -> windowStart.put(partition, now - window.toMillis()));
    long messages = 0;
    long since = now;
    for (var first : consumer.offsetsForTimes(windowStart).entrySet()) {
      if (first.getValue() != null) {
        messages +=
            Math.max(0, requireNonNull(ends.get(first.getKey())) - first.getValue().offset());
        since = Math.min(since, first.getValue().timestamp());
      }
    }
    return messages / Math.max(1, (now - since) / 1000.0);
  }

  /** Reads up to the ends, and returns whether it got there within the limits on time and bytes. */
  private static boolean fill(
      KafkaConsumer<byte[], byte[]> consumer,
      Map<TopicPartition, Long> ends,
      List<ConsumerRecord<byte[], byte[]>> records) {
    Set<TopicPartition> unfinished = new HashSet<>(ends.keySet());
    long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
    long bytes = 0;
    while (System.nanoTime() < deadline) {
      unfinished.removeIf(
          partition -> consumer.position(partition) >= requireNonNull(ends.get(partition)));
      if (unfinished.isEmpty()) {
        return true;
      }
      consumer.pause(
          ends.keySet().stream().filter(partition -> !unfinished.contains(partition)).toList());
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
        if (record.offset()
            < requireNonNull(ends.get(new TopicPartition(record.topic(), record.partition())))) {
          bytes +=
              Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
          if (bytes > MAX_BYTES && !records.isEmpty()) {
            return false;
          }
          records.add(record);
        }
      }
    }
    return false;
  }
}

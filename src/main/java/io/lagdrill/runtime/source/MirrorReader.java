package io.lagdrill.runtime.source;

import io.lagdrill.infra.kafka.InternalClients;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Follows the end of a source topic. It has no group and commits nothing. When it has fallen behind
 * or has been idle, it skips to the end, so the source's brokers never read old data for it. One
 * thread may use an instance.
 */
public final class MirrorReader implements AutoCloseable {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);
  private static final double MAX_LAG_SECONDS = 5;
  private static final long MIN_LAG_LIMIT = 10_000;
  private static final int MIN_WEIGHED_MESSAGES = 500;

  /** A partition that had no messages may get some. */
  private static final double MIN_WEIGHT = 1e-4;

  private static final long METADATA_INTERVAL_NANOS = 10_000_000_000L;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final String topic;
  private final double lagLimit;
  private final double[] weights;
  private int partitions;
  private long metadataNanos = System.nanoTime();

  /**
   * Creates a reader, which weighs each partition by its share of the latest messages with the
   * chosen keys.
   */
  public MirrorReader(MirrorSource source, KeySelector keys) {
    TopicTail tail = source.decoded().tail();
    consumer = InternalClients.mirrorReader(source.kafka());
    topic = tail.topic();
    partitions = tail.partitions();
    List<ConsumerRecord<byte[], byte[]>> chosen =
        tail.messages().stream().filter(record -> keys.takes(record, 1)).toList();
    List<ConsumerRecord<byte[], byte[]>> weighed =
        chosen.size() >= MIN_WEIGHED_MESSAGES ? chosen : tail.messages();
    weights = new double[partitions];
    weighed.forEach(record -> weights[record.partition()] += 1.0 / weighed.size());
    lagLimit = Math.max(MIN_LAG_LIMIT, MAX_LAG_SECONDS * tail.perSecond());
  }

  /**
   * Reads the partitions whose middles lie in a part of the whole, and returns their share of the
   * messages.
   */
  public double follow(double from, double to) {
    if (to > from && System.nanoTime() - metadataNanos > METADATA_INTERVAL_NANOS) {
      metadataNanos = System.nanoTime();
      partitions =
          Math.max(partitions, consumer.partitionsFor(topic, Duration.ofSeconds(1)).size());
    }
    Set<TopicPartition> own =
        IntStream.range(0, partitions)
            .filter(partition ->
                (partition + 0.5) / partitions >= from && (partition + 0.5) / partitions < to)
            .mapToObj(partition -> new TopicPartition(topic, partition))
            .collect(Collectors.toSet());
    if (!own.equals(consumer.assignment())) {
      // A partition without a position starts at its end.
      consumer.assign(own);
    }
    return own.stream()
        .mapToDouble(one ->
            Math.max(MIN_WEIGHT, one.partition() < weights.length ? weights[one.partition()] : 0))
        .sum();
  }

  /** Waits briefly for new records. Some partitions must be followed. */
  public Iterable<ConsumerRecord<byte[], byte[]>> poll() {
    return consumer.poll(POLL_TIMEOUT);
  }

  /** Skips to the end if the reader is seconds behind it, and returns whether it did. */
  public boolean skipIfBehind() {
    Set<TopicPartition> own = consumer.assignment();
    boolean behind =
        own.stream().mapToLong(partition -> consumer.currentLag(partition).orElse(0)).sum()
            > lagLimit;
    if (behind) {
      consumer.seekToEnd(own);
    }
    return behind;
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}

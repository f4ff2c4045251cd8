package io.lagdrill.fleet;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.TopicPartition;

/** A worker's seat in the workers' consumer group, which divides the load and notices the dead. */
final class Shares implements ConsumerRebalanceListener {
  /** The least that brokers allow unless they are told otherwise. */
  private static final int SESSION_MILLIS = 6000;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private Report.Holding holding = Report.Holding.NONE;

  Shares(Channel channel, String worker) {
    consumer =
        Channel.consumer(
            channel.kafka(),
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                channel.group(),
                ConsumerConfig.CLIENT_ID_CONFIG,
                worker,
                ConsumerConfig.GROUP_PROTOCOL_CONFIG,
                "classic",
                // An eager assignor, so that each generation accounts for every partition.
                ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                RangeAssignor.class.getName(),
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                SESSION_MILLIS,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                300,
                ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG,
                15_000));
  }

  void join(Channel channel) {
    consumer.subscribe(List.of(channel.shares()), this);
  }

  /** Takes part in any rebalance. While one lasts, the last generation's holding stands. */
  Report.Holding poll() {
    consumer.poll(Duration.ZERO);
    return holding;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    holding = new Report.Holding(consumer.groupMetadata().generationId(), partitions.size());
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    holding = Report.Holding.NONE;
  }

  void leave() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }
}

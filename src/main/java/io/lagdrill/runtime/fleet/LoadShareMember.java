package io.lagdrill.runtime.fleet;

import io.lagdrill.infra.kafka.InternalClients;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A worker's membership of the workers' consumer group. The group's partition assignment divides
 * the work, and its session timeout detects dead workers.
 */
final class LoadShareMember implements ConsumerRebalanceListener {

  private final KafkaConsumer<byte[], byte[]> consumer;
  private WorkerReport.Assignment assignment = WorkerReport.Assignment.NONE;

  LoadShareMember(ControlTopics controlTopics, String worker) {
    consumer = InternalClients.workerMember(controlTopics.kafka(), controlTopics.group(), worker);
  }

  void join(ControlTopics controlTopics) {
    consumer.subscribe(List.of(controlTopics.sharesTopic()), this);
  }

  /**
   * Takes part in any rebalance, and returns the assignment. During a rebalance, that is the
   * previous generation's.
   */
  WorkerReport.Assignment poll() {
    consumer.poll(Duration.ZERO);
    return assignment;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    assignment =
        new WorkerReport.Assignment(consumer.groupMetadata().generationId(), partitions.size());
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    assignment = WorkerReport.Assignment.NONE;
  }

  void leave() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }
}

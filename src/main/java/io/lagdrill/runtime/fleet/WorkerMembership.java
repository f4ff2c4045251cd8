package io.lagdrill.runtime.fleet;

import io.lagdrill.infra.kafka.InternalClients;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A worker's seat in the workers' consumer group, which divides the load and notices the dead. */
final class WorkerMembership implements ConsumerRebalanceListener {

  private final KafkaConsumer<byte[], byte[]> consumer;
  private WorkerReport.Holding holding = WorkerReport.Holding.NONE;

  WorkerMembership(WorkerTopics workerTopics, String worker) {
    consumer = InternalClients.workerMember(workerTopics.kafka(), workerTopics.group(), worker);
  }

  void join(WorkerTopics workerTopics) {
    consumer.subscribe(List.of(workerTopics.shares()), this);
  }

  /** Takes part in any rebalance. While one lasts, the last generation's holding stands. */
  WorkerReport.Holding poll() {
    consumer.poll(Duration.ZERO);
    return holding;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    holding = new WorkerReport.Holding(consumer.groupMetadata().generationId(), partitions.size());
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    holding = WorkerReport.Holding.NONE;
  }

  void leave() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }
}

package io.lagdrill.runtime.probe;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Counts under-replicated and offline partitions. It covers every topic that this user may see,
 * because a drill can harm other topics on the cluster.
 */
final class ReplicaHealthSource extends AdminSource {
  ReplicaHealthSource(KafkaAccess kafka, Duration maxAge) {
    super(kafka, maxAge);
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    return List.of(new ReplicaHealthSource(context.servers().kafka(), context.maxAge()));
  }

  /** Describes every topic, by its name on the cluster. */
  Map<String, TopicDescription> topics() {
    Set<String> names =
        KafkaAccess.await(
            admin()
                .listTopics(new ListTopicsOptions().listInternal(true).timeoutMs(TIMEOUT_MILLIS))
                .names(),
            "list the topics");
    Map<String, TopicDescription> topics = new HashMap<>();
    admin()
        .describeTopics(names, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
        .topicNameValues()
        .forEach((name, description) -> {
          try {
            topics.put(name, KafkaAccess.await(description, "describe the topics"));
          } catch (DrillException e) {
            if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
              throw e;
            }
          }
        });
    return topics;
  }

  @Override
  public Map<String, Reading> read(double elapsed) {
    List<TopicPartitionInfo> partitions =
        topics().values().stream().flatMap(topic -> topic.partitions().stream()).toList();
    partitionCount = partitions.size();
    long underReplicated =
        partitions.stream().filter(p -> p.isr().size() < p.replicas().size()).count();
    long offline = partitions.stream().filter(p -> leaderOf(p) < 0).count();
    return Map.of(
        Signal.BROKER_UNDER_REPLICATED.key(), Reading.at((double) underReplicated, elapsed),
        Signal.BROKER_OFFLINE.key(), Reading.at((double) offline, elapsed));
  }

  /** Returns the id of the partition's leader, or -1 if it has none. */
  static int leaderOf(TopicPartitionInfo partition) {
    return partition.leader() == null ? -1 : partition.leader().id();
  }

  @Override
  public String name() {
    return "Kafka's topic metadata";
  }

  @Override
  public Set<String> signals() {
    return Set.of(Signal.BROKER_UNDER_REPLICATED.key(), Signal.BROKER_OFFLINE.key());
  }
}

package io.lagdrill.clients;

import io.lagdrill.drill.Drill;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** A run's partitions, as the cluster names them. */
public final class Partitions {
  /** A broker opens new logs one by one, and may have thousands to open. */
  private static final Duration OPENING = Duration.ofSeconds(110);

  private Partitions() {}

  /** Of topics by their names in the drill file. */
  public static List<TopicPartition> of(Drill drill, RunNames names, List<String> topics) {
    return topics.stream()
        .flatMap(
            topic ->
                IntStream.range(0, drill.workload().topic(topic).partitions())
                    .mapToObj(partition -> new TopicPartition(names.topic(topic), partition)))
        .toList();
  }

  /**
   * Waits until each partition's leader answers for it, which is later than Kafka says that a topic
   * is created. If a leader turns away a producer's first batch and then takes its second, it
   * refuses the first for good, as out of sequence (KAFKA-15591).
   */
  public static void awaitLeaders(Admin admin, List<NewTopic> created) {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (NewTopic topic : created) {
      for (int partition = 0; partition < topic.numPartitions(); partition++) {
        ends.put(new TopicPartition(topic.name(), partition), OffsetSpec.latest());
      }
    }
    ListOffsetsOptions patient = new ListOffsetsOptions().timeoutMs((int) OPENING.toMillis());
    KafkaAccess.await(admin.listOffsets(ends, patient).all(), "reach the new partitions' leaders");
  }
}

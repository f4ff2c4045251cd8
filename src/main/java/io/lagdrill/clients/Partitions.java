package io.lagdrill.clients;

import io.lagdrill.drill.Drill;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** A run's partitions, as the cluster names them. */
public final class Partitions {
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
}

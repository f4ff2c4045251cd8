package io.lagdrill.infra.kafka;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Lists a run's partitions, reads their offsets and waits for their leaders. */
public final class TopicPartitions {
  /** A broker opens its logs one by one, and may have thousands to open. */
  private static final Duration LEADER_TIMEOUT = Duration.ofMinutes(2);

  private TopicPartitions() {}

  /** Returns the partitions of some topics, given their names in the drill file. */
  public static List<TopicPartition> of(Drill drill, RunNames names, List<String> topics) {
    return topics.stream()
        .flatMap(topic ->
            IntStream.range(0, drill.workload().topic(topic).partitions())
                .mapToObj(partition -> new TopicPartition(names.topic(topic), partition)))
        .toList();
  }

  /**
   * Returns the start or end offsets of partitions. {@code what} is as for {@link
   * KafkaAccess#await}.
   */
  public static Map<TopicPartition, Long> offsets(
      Admin admin, Collection<TopicPartition> partitions, OffsetSpec which, String what) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    KafkaAccess.await(admin.listOffsets(request).all(), what)
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  /**
   * Waits until each partition's leader answers for it, which is later than Kafka says that a topic
   * is created or a broker is up. If a leader turns away a producer's first batch and then takes
   * its second, it refuses the first for good, as out of sequence (KAFKA-15591).
   */
  public static void awaitLeaders(Admin admin, List<TopicPartition> partitions) {
    long deadline = System.nanoTime() + LEADER_TIMEOUT.toNanos();
    while (true) {
      try {
        offsets(admin, partitions, OffsetSpec.latest(), "reach the partitions' leaders");
        return;
      } catch (DrillException e) {
        // The client does not retry some errors, such as that of a broker that does not know the
        // topic yet.
        if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }
}

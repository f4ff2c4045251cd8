package io.lagdrill.infra.kafka;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.Topic;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/** Chooses the settings of the topics that a run creates. */
public final class TopicSettings {
  private static final Duration MIN_RETENTION = Duration.ofDays(3);

  private TopicSettings() {}

  /**
   * Describes one of the drill's topics. Whatever the brokers' defaults are, the backlog must
   * outlast the drill and must still expire afterwards.
   *
   * @param name the topic's name in the drill file
   * @param expected how long the drill may take
   */
  public static NewTopic ofWorkload(
      Drill drill, RunNames names, String name, int brokers, Duration expected) {
    Topic topic = drill.workload().topic(name);
    int replicas = drill.replicationOf(name, brokers);
    Map<String, String> config =
        expiring(Collections.max(List.of(MIN_RETENTION, expected.multipliedBy(4))), -1, replicas);
    config.putAll(topic.config());
    return new NewTopic(names.topic(name), topic.partitions(), (short) replicas).configs(config);
  }

  /** Describes the Kafka canaries' topics. Each has a partition for each broker. */
  public static List<NewTopic> ofCanaries(Drill drill, RunNames names, int brokers) {
    int replicas = Math.min(brokers, drill.canaryReplication(brokers));
    return drill.canaries().keySet().stream()
        .filter(name -> drill.canary(name).kafka() != null)
        .map(name ->
            new NewTopic(names.canaryTopic(drill, name), brokers, (short) replicas)
                .configs(expiring(MIN_RETENTION, -1, replicas)))
        .toList();
  }

  /** Describes the topic that carries orders to the workers and their reports back. */
  public static NewTopic ofControl(String name, int partitions, short replicas) {
    Map<String, String> config = expiring(MIN_RETENTION, 256 * Bytes.MB, replicas);
    config.put(TopicConfig.SEGMENT_BYTES_CONFIG, Long.toString(64 * Bytes.MB));
    return new NewTopic(name, partitions, replicas).configs(config);
  }

  private static Map<String, String> expiring(
      Duration retention, long retentionBytes, int replicas) {
    Map<String, String> config = new HashMap<>();
    config.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
    config.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()));
    config.put(TopicConfig.RETENTION_BYTES_CONFIG, Long.toString(retentionBytes));
    config.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas < 3 ? "1" : "2");
    return config;
  }
}

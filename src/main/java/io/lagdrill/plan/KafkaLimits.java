package io.lagdrill.plan;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Topic;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;

/**
 * The size, free space and broker settings of a cluster. Whatever the user may not read is empty.
 *
 * @param room the bytes that the fullest broker can take before disk protection stops the run
 * @param defaults the settings of one broker
 */
record KafkaLimits(int brokers, OptionalDouble room, Map<String, String> defaults) {
  static KafkaLimits ofSandbox(Drill drill) {
    return new KafkaLimits(drill.sandbox().brokers(), OptionalDouble.empty(), Map.of());
  }

  static KafkaLimits read(Admin admin) {
    List<Integer> ids =
        KafkaAccess.await(admin.describeCluster().nodes(), "list the brokers").stream()
            .map(Node::id)
            .toList();
    var directories = admin.describeLogDirs(ids).allDescriptions();
    var settings =
        admin
            .describeConfigs(
                List.of(new ConfigResource(ConfigResource.Type.BROKER, ids.getFirst().toString())))
            .all();
    Map<String, String> defaults = new HashMap<>();
    for (Config config : ifAllowed(settings).values()) {
      for (ConfigEntry entry : config.entries()) {
        if (entry.value() != null && !entry.isSensitive()) {
          defaults.put(entry.name(), entry.value());
        }
      }
    }
    OptionalDouble room =
        ifAllowed(directories).values().stream()
            .map(KafkaLimits::room)
            .flatMapToDouble(OptionalDouble::stream)
            .min();
    return new KafkaLimits(ids.size(), room, defaults);
  }

  /**
   * Kafka spreads partitions over a broker's directories by number, so the fullest sets the limit.
   */
  private static OptionalDouble room(Map<String, LogDirDescription> directories) {
    List<LogDirDescription> known =
        directories.values().stream()
            .filter(dir -> dir.totalBytes().isPresent() && dir.usableBytes().isPresent())
            .toList();
    // Directories that report the same figures are on one volume.
    long volumes =
        known.stream().map(dir -> List.of(dir.totalBytes(), dir.usableBytes())).distinct().count();
    return known.stream()
        .mapToDouble(dir ->
            volumes
                * Math.max(
                    0,
                    dir.usableBytes().getAsLong()
                        - (1 - DiskProtection.MAX_DISK_USED) * dir.totalBytes().getAsLong()))
        .min();
  }

  private static <K, V> Map<K, V> ifAllowed(KafkaFuture<Map<K, V>> future) {
    try {
      return KafkaAccess.await(future, "describe the brokers");
    } catch (UsageException | DrillException forbiddenOrUnsupported) {
      return Map.of();
    }
  }

  long largestMessage() {
    return Long.parseLong(
        defaults.getOrDefault(
            "message.max.bytes", Integer.toString(Topic.DEFAULT_MAX_MESSAGE_BYTES)));
  }

  int replicationOf(Drill drill, String topic) {
    return drill.replicationOf(topic, brokers);
  }

  /** Returns the codec of a topic's log: the topic's own, the brokers', or else the producer's. */
  String codecOf(Drill drill, String topic) {
    String key = "compression.type";
    String codec =
        drill
            .workload()
            .topic(topic)
            .config()
            .getOrDefault(key, defaults.getOrDefault(key, "producer"))
            .strip();
    return switch (codec) {
      case "producer" -> drill.workload().producer().getOrDefault(key, "none").strip();
      case "uncompressed" -> "none";
      default -> codec;
    };
  }
}

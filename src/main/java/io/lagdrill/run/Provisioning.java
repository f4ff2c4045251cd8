package io.lagdrill.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.Partitions;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drain.SinkSchema;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Topic;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/** Creates a run's topics and schema. */
record Provisioning(Drill drill, RunNames names, Servers servers) {
  private static final Duration SHORTEST_RETENTION = Duration.ofDays(3);
  private static final int USUAL_REPLICATION = 3;

  /**
   * Creates the topics, and waits until they can be written to.
   *
   * @param created told the id of each, by its name on the cluster, even if others fail
   */
  void topics(int brokers, Duration expected, Consumer<Map<String, String>> created) {
    Duration retention = Collections.max(List.of(SHORTEST_RETENTION, expected.multipliedBy(4)));
    List<NewTopic> topics =
        drill.workload().topicNames().stream()
            .map(name -> topic(name, brokers, retention))
            .toList();
    try (Admin admin = servers.kafka().admin()) {
      CreateTopicsResult result = admin.createTopics(topics);
      Map<String, String> ids = new LinkedHashMap<>();
      for (NewTopic topic : topics) {
        result
            .topicId(topic.name())
            .toCompletionStage()
            .handle((id, refused) -> id == null ? null : ids.put(topic.name(), id.toString()))
            .toCompletableFuture()
            .join();
      }
      created.accept(ids);
      KafkaAccess.await(result.all(), "create the topics");
      Partitions.awaitLeaders(admin, Partitions.of(drill, names, drill.workload().topicNames()));
    }
  }

  private NewTopic topic(String name, int brokers, Duration retention) {
    Topic spec = drill.workload().topic(name);
    int replication = drill.replicationOf(name, brokers);
    Map<String, String> config = new HashMap<>();
    // Whatever the brokers' defaults, the backlog must outlast the drill, and must still expire.
    config.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()));
    config.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    config.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
    config.put(
        TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replication >= USUAL_REPLICATION ? "2" : "1");
    config.putAll(spec.config());
    return new NewTopic(names.topic(name), spec.partitions(), (short) replication).configs(config);
  }

  void schema(Surroundings surroundings) {
    if (drill.writesToDatabase()) {
      try {
        SinkSchema.create(
            requireNonNull(servers.postgres()),
            drill,
            names,
            progress -> {
              surroundings.observer().say(progress);
              surroundings
                  .signal()
                  .get()
                  .ifPresent(
                      signal -> {
                        throw new Refusal("stopped by " + signal + " before the drill began");
                      });
            });
      } catch (SQLException e) {
        throw new Refusal(
            "cannot create the schema " + names.schema() + ": " + Failure.rootCause(e), e);
      }
    }
  }
}

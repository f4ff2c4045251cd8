package io.lagdrill.workflow.servers;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.infra.kafka.TopicSettings;
import io.lagdrill.infra.postgres.SinkSchema;
import io.lagdrill.infra.registry.RunSubjects;
import io.lagdrill.infra.registry.SchemaRegistry;
import io.lagdrill.runtime.source.MirrorSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/** Creates a run's topics, subjects and schema. */
public record Provisioner(Drill drill, RunNames names, Servers servers) {

  /**
   * Creates the topics, and waits until they can be written to.
   *
   * @param created is given the id of each created topic by its name on the cluster, even if others
   *     fail
   */
  public void topics(int brokers, Duration expected, Consumer<Map<String, String>> created) {

    List<NewTopic> topics =
        drill.workload().topicNames().stream()
            .map(name -> TopicSettings.ofWorkload(drill, names, name, brokers, expected))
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
      TopicPartitions.awaitLeaders(
          admin, TopicPartitions.of(drill, names, drill.workload().topicNames()));
    }
  }

  /**
   * Registers the topics' schemas, if the drill has a registry.
   *
   * @param created is given each new subject with the id of its schema
   */
  public void subjects(BiConsumer<String, Integer> created) {
    SchemaRegistry.of(drill.kafka().registry())
        .map(registry -> new RunSubjects(registry, names))
        .ifPresent(subjects ->
            drill
                .workload()
                .topics()
                .forEach((name, topic) ->
                    subjects.register(
                        name,
                        topic.mirror() != null
                            ? MirrorSource.survey(drill, name).formats()
                            : TopicFormats.of(topic),
                        created)));
  }

  /**
   * Creates the Kafka canaries' topics. They have the run's id in their names, which is how `clean`
   * finds them.
   */
  public void canaryTopics(int brokers) {
    List<NewTopic> topics = TopicSettings.ofCanaries(drill, names, brokers);
    if (!topics.isEmpty()) {
      try (Admin admin = servers.kafka().admin()) {
        KafkaAccess.await(admin.createTopics(topics).all(), "create the canaries' topics");
        TopicPartitions.awaitLeaders(
            admin,
            topics.stream()
                .flatMap(topic ->
                    IntStream.range(0, brokers)
                        .mapToObj(partition -> new TopicPartition(topic.name(), partition)))
                .toList());
      }
    }
  }

  /**
   * Creates the schema and its tables. {@code onProgress} hears of a prefill, and stops it by
   * throwing.
   */
  public void schema(Consumer<String> onProgress) {
    if (drill.usesDatabase()) {
      try {
        SinkSchema.create(requireNonNull(servers.postgres()), drill, names, onProgress);
      } catch (SQLException e) {
        throw new UsageException(
            "cannot create the schema " + names.schema() + ": " + DrillException.rootCause(e), e);
      }
    }
  }
}

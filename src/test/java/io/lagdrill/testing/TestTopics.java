package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicPartitions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Looks at the shared cluster from outside. */
public final class TestTopics {
  private TestTopics() {}

  /** Creates topics that can be written to at once. */
  public static void create(Admin admin, NewTopic... topics) {
    KafkaAccess.await(admin.createTopics(List.of(topics)).all(), "create the topics");
    for (NewTopic topic : topics) {
      TopicPartitions.awaitLeaders(
          admin,
          IntStream.range(0, topic.numPartitions())
              .mapToObj(partition -> new TopicPartition(topic.name(), partition))
              .toList());
    }
  }

  public static Set<String> names() {
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      return KafkaAccess.await(admin.listTopics().names(), "list the topics");
    }
  }

  public static List<String> groups() {
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      return KafkaAccess.await(admin.listGroups().all(), "list the groups").stream()
          .map(GroupListing::groupId)
          .toList();
    }
  }

  /** All that a topic holds, under an isolation level. */
  public static List<ConsumerRecord<String, String>> read(String topic, String isolation) {
    Map<String, Object> settings = TestServers.shared().servers().kafka().settings();
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation);
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      scan(consumer, topic, records::add);
      return records;
    }
  }

  /** From its start to where it ends now. */
  static <K, V> void scan(
      KafkaConsumer<K, V> consumer, String topic, Consumer<ConsumerRecord<K, V>> each) {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    consumer.assign(partitions);
    consumer.seekToBeginning(partitions);
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    Instant deadline = Instant.now().plusSeconds(300);
    while (partitions.stream().anyMatch(one -> consumer.position(one) < ends.get(one))) {
      assertThat(Instant.now()).as("reading " + topic).isBefore(deadline);
      consumer.poll(Duration.ofMillis(200)).forEach(each);
    }
  }
}

package io.lagdrill.workflow.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.testing.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProvisionerIT {
  private static final int PARTITIONS = 200;

  @Test
  void everyPartitionTakesItsFirstMessageWithoutARetry() throws Exception {
    Drill drill =
        DrillLoader.parse(
            """
            name: wide
            workload: {rate: 100/s, sizes: 100B, topics: {orders: {partitions: %d}}}
            groups: {billing: {consumers: 1}}
            phases: [{backlog: {until: 1k}}, {recovery: {budget: 1m}}]
            """
                .formatted(PARTITIONS));
    String id = RunNames.newId();
    RunNames names = RunNames.of(drill, id, id);
    Servers servers = TestServers.shared().servers();
    Map<String, Object> settings = servers.kafka().settings();
    settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
    settings.put(ProducerConfig.RETRIES_CONFIG, 0);
    String topic = names.topic("orders");
    try (Admin admin = servers.kafka().admin();
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      new Provisioner(drill, names, servers).topics(1, Duration.ofMinutes(1), ids -> {});
      List<Future<RecordMetadata>> sent =
          IntStream.range(0, PARTITIONS)
              .mapToObj(partition -> producer.send(new ProducerRecord<>(topic, partition, "", "")))
              .toList();
      for (Future<RecordMetadata> each : sent) {
        assertThat(each.get().offset()).isZero();
      }
      admin.deleteTopics(List.of(topic)).all().get();
    }
  }

  @Test
  void aBrokerThatHasNotHeardOfTheTopicYetIsAskedAgain() throws Exception {
    String topic = "late-" + UUID.randomUUID();
    try (Admin admin = TestServers.shared().servers().kafka().admin()) {
      CompletableFuture<Void> waiting =
          CompletableFuture.runAsync(
              () -> TopicPartitions.awaitLeaders(admin, List.of(new TopicPartition(topic, 0))));
      assertThatThrownBy(() -> waiting.get(500, TimeUnit.MILLISECONDS))
          .isInstanceOf(java.util.concurrent.TimeoutException.class);
      admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
      waiting.get(60, TimeUnit.SECONDS);
      admin.deleteTopics(List.of(topic)).all().get();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "240, 40"})
  void aTopicOutlastsItsDrillAndStillExpires(int drillHours, int keptDays) throws Exception {
    Drill drill =
        DrillLoader.parse(
            "{name: kept, workload: {rate: 1/s, topics: {orders: {}}}, groups: {g: {}}, phases:"
                + " [steady: {for: 1s}]}");
    String id = RunNames.newId();
    RunNames names = RunNames.of(drill, id, id);
    Servers servers = TestServers.shared().servers();
    new Provisioner(drill, names, servers).topics(1, Duration.ofHours(drillHours), ids -> {});
    try (Admin admin = servers.kafka().admin()) {
      ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, names.topic("orders"));
      String retention =
          admin.describeConfigs(List.of(topic)).all().get().get(topic).get("retention.ms").value();
      admin.deleteTopics(List.of(topic.name())).all().get();
      assertThat(Duration.ofMillis(Long.parseLong(retention))).isEqualTo(Duration.ofDays(keptDays));
    }
  }
}

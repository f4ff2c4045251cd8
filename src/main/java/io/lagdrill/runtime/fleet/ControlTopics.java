package io.lagdrill.runtime.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.lagdrill.core.Json;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.infra.kafka.TopicSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * The Kafka topics through which one run coordinates its workers. The control topic has one
 * partition for coordinator messages and one for reports. The shares topic stays empty: it exists
 * only so that the workers' consumer group has partitions to assign.
 */
record ControlTopics(KafkaAccess kafka, String run) {
  private static final Logger LOG = Logger.getLogger(ControlTopics.class.getName());

  /** This suffix cannot clash with the name of any topic of a drill file. */
  private static final String CONTROL_SUFFIX = "-_control";

  /** Returns the id of the run, if the topic is a control topic. */
  static Optional<String> runOf(String topic) {
    return RunNames.runOf(topic).filter(run -> topic.equals("lagdrill-" + run + CONTROL_SUFFIX));
  }

  TopicPartition coordinatorPartition() {
    return new TopicPartition("lagdrill-" + run + CONTROL_SUFFIX, 0);
  }

  TopicPartition reportPartition() {
    return new TopicPartition(coordinatorPartition().topic(), 1);
  }

  String sharesTopic() {
    return "lagdrill-" + run + "-_shares";
  }

  String group() {
    return "lagdrill-" + run + RemoteExecutor.GROUP_SUFFIX;
  }

  /** Creates the topics that are missing, and returns the partition count of the shares topic. */
  int create(int workers) {
    // A multiple of the worker count makes the shares equal, and a large one keeps them nearly
    // equal when a worker joins or leaves.
    int shares = workers * Math.max(1, Math.min(12, 240 / workers));
    try (Admin admin = kafka.admin()) {
      int brokers =
          KafkaAccess.await(admin.describeCluster().nodes(), "describe the control cluster").size();
      short replicas = (short) Math.min(3, brokers);

      List<NewTopic> topics =
          List.of(
              TopicSettings.ofControl(coordinatorPartition().topic(), 2, replicas),
              new NewTopic(sharesTopic(), shares, replicas));
      for (KafkaFuture<Void> created : admin.createTopics(topics).values().values()) {
        try {
          KafkaAccess.await(created, "create the workers' topics");
        } catch (DrillException e) {
          if (!(e.getCause() instanceof TopicExistsException)) {
            throw e;
          }
        }
      }
      TopicPartitions.awaitLeaders(admin, List.of(coordinatorPartition(), reportPartition()));
    }
    return shares;
  }

  /** Polls briefly for records of one type, and skips any that cannot be parsed. */
  static <T> List<T> poll(KafkaConsumer<byte[], byte[]> consumer, Class<T> type) {
    List<T> all = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
      read(record, type).ifPresent(all::add);
    }
    return all;
  }

  static <T> Optional<T> read(ConsumerRecord<byte[], byte[]> record, Class<T> type) {
    try {
      return record.value() == null
          ? Optional.empty()
          : Optional.ofNullable(Json.read(new String(record.value(), UTF_8), type));
    } catch (JsonProcessingException e) {
      LOG.log(
          Level.WARNING, "skipped a record on the control topic that this release cannot parse", e);
      return Optional.empty();
    }
  }

  /**
   * Writes JSON to one partition without waiting. The next record makes up for one that is lost.
   */
  final class Publisher {
    private final KafkaProducer<byte[], byte[]> producer;
    private final TopicPartition partition;

    Publisher(TopicPartition partition) {
      this.partition = partition;
      producer = InternalClients.controlProducer(kafka);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback logs a failure
    void send(Object value) {
      byte[] json = Json.write(value).getBytes(UTF_8);
      producer.send(
          new ProducerRecord<>(partition.topic(), partition.partition(), null, json),
          (metadata, error) -> {
            if (error != null) {
              LOG.warning("cannot write to the control topic: " + DrillException.rootCause(error));
            }
          });
    }

    /** Sends a record that no other will follow, after waiting for the topic's metadata. */
    void sendAfterMetadata(Object value) {
      for (int tries = 0; tries < 40; tries++) {
        try {
          producer.partitionsFor(partition.topic());
          break;
        } catch (RetriableException e) {
          LOG.fine(e.getMessage());
        }
      }
      send(value);
    }

    /** Closes the producer, after giving buffered records a few seconds to be sent. */
    void close() {
      producer.close(Duration.ofSeconds(5));
    }
  }
}

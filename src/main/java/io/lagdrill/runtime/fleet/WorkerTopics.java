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
 * One run's topics for its workers. The control topic has a partition for bulletins and one for
 * reports. The shares topic stays empty: owning its partitions is all that it is for.
 */
record WorkerTopics(KafkaAccess kafka, String run) {
  private static final Logger LOG = Logger.getLogger(WorkerTopics.class.getName());

  /** No topic of a drill file gets a name that begins with an underscore and ends in a letter. */
  private static final String CONTROL = "-_control";

  /** The run whose control topic this is, if it is one. */
  static Optional<String> runOf(String topic) {
    return RunNames.runOf(topic).filter(run -> topic.equals("lagdrill-" + run + CONTROL));
  }

  TopicPartition bulletins() {
    return new TopicPartition("lagdrill-" + run + CONTROL, 0);
  }

  TopicPartition reports() {
    return new TopicPartition(bulletins().topic(), 1);
  }

  String shares() {
    return "lagdrill-" + run + "-_shares";
  }

  String group() {
    return "lagdrill-" + run + RemoteExecutor.GROUP_SUFFIX;
  }

  /** Creates what is missing, and gives the count of shares. */
  int create(int workers) {
    // A multiple of the workers, so that shares are equal; many, so that they stay close to it.
    int shares = workers * Math.max(1, Math.min(12, 240 / workers));
    try (Admin admin = kafka.admin()) {
      int brokers =
          KafkaAccess.await(admin.describeCluster().nodes(), "describe the control cluster").size();
      short replicas = (short) Math.min(3, brokers);

      List<NewTopic> topics =
          List.of(
              TopicSettings.ofControl(bulletins().topic(), 2, replicas),
              new NewTopic(shares(), shares, replicas));
      for (KafkaFuture<Void> created : admin.createTopics(topics).values().values()) {
        try {
          KafkaAccess.await(created, "create the workers' topics");
        } catch (DrillException e) {
          if (!(e.getCause() instanceof TopicExistsException)) {
            throw e;
          }
        }
      }
      TopicPartitions.awaitLeaders(admin, List.of(bulletins(), reports()));
    }
    return shares;
  }

  /** Waits a little for the records of a kind. Anything else on the topic is passed over. */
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
      LOG.log(Level.WARNING, "a record on the control topic is not this release's", e);
      return Optional.empty();
    }
  }

  /** Writes to one partition without waiting. What is lost, the next record makes up for. */
  final class Publisher {
    private final KafkaProducer<byte[], byte[]> producer;
    private final TopicPartition to;

    Publisher(TopicPartition to) {
      this.to = to;
      producer = InternalClients.controlProducer(kafka);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback hears the outcome
    void send(Object value) {
      byte[] json = Json.write(value).getBytes(UTF_8);
      producer.send(
          new ProducerRecord<>(to.topic(), to.partition(), null, json),
          (metadata, error) -> {
            if (error != null) {
              LOG.warning("cannot write to the control topic: " + DrillException.rootCause(error));
            }
          });
    }

    /** For a record that no other follows: first gives the producer time to find the topic. */
    void deliver(Object value) {
      for (int tries = 0; tries < 40; tries++) {
        try {
          producer.partitionsFor(to.topic());
          break;
        } catch (RetriableException notYet) {
          LOG.fine(notYet.getMessage());
        }
      }
      send(value);
    }

    /** Gives what was sent some time to arrive. */
    void close() {
      producer.close(Duration.ofSeconds(5));
    }
  }
}

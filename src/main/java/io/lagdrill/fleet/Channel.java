package io.lagdrill.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.Partitions;
import io.lagdrill.clients.RunNames;
import io.lagdrill.error.Failure;
import io.lagdrill.protocol.Json;
import io.lagdrill.unit.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * One run's topics for its workers. The control topic has a partition for bulletins and one for
 * reports. The shares topic stays empty: owning its partitions is all that it is for.
 */
record Channel(KafkaAccess kafka, String run) {
  private static final Logger LOG = Logger.getLogger(Channel.class.getName());

  /** No topic of a drill file gets a name that begins with an underscore and ends in a letter. */
  private static final String CONTROL = "-_control";

  private static final int LARGEST_RECORD = 16 * 1024 * 1024;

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
    return "lagdrill-" + run + RemoteCrew.GROUP_SUFFIX;
  }

  /** Creates what is missing, and gives the count of shares. */
  int create(int workers) {
    // A multiple of the workers, so that shares are equal; many, so that they stay close to it.
    int shares = workers * Math.max(1, Math.min(12, 240 / workers));
    try (Admin admin = kafka.admin()) {
      int brokers =
          KafkaAccess.await(admin.describeCluster().nodes(), "describe the control cluster").size();
      short replicas = (short) Math.min(3, brokers);
      Map<String, String> config =
          Map.of(
              TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE,
              TopicConfig.RETENTION_MS_CONFIG, Long.toString(Duration.ofDays(3).toMillis()),
              TopicConfig.RETENTION_BYTES_CONFIG, Long.toString(256 * Bytes.MB),
              TopicConfig.SEGMENT_BYTES_CONFIG, Long.toString(64 * Bytes.MB),
              TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas < 3 ? "1" : "2");
      List<NewTopic> topics =
          List.of(
              new NewTopic(bulletins().topic(), 2, replicas).configs(config),
              new NewTopic(shares(), shares, replicas));
      for (KafkaFuture<Void> created : admin.createTopics(topics).values().values()) {
        try {
          KafkaAccess.await(created, "create the workers' topics");
        } catch (Failure e) {
          if (!(e.getCause() instanceof TopicExistsException)) {
            throw e;
          }
        }
      }
      Partitions.awaitLeaders(admin, List.of(bulletins(), reports()));
    }
    return shares;
  }

  /** A consumer that commits nothing and starts at the end, with some settings of the caller's. */
  static KafkaConsumer<byte[], byte[]> consumer(KafkaAccess kafka, Map<String, Object> more) {
    Map<String, Object> settings = kafka.settings();

    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "latest");
    settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
    settings.putAll(more);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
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
  final class Post {
    private final KafkaProducer<byte[], byte[]> producer;
    private final TopicPartition to;

    Post(TopicPartition to) {
      this.to = to;
      Map<String, Object> settings = kafka.settings();

      settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
      settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
      settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 250);
      settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, LARGEST_RECORD);
      settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5000);
      settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 30_000);
      producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback hears the outcome
    void send(Object value) {
      byte[] json = Json.write(value).getBytes(UTF_8);
      producer.send(
          new ProducerRecord<>(to.topic(), to.partition(), null, json),
          (metadata, error) -> {
            if (error != null) {
              LOG.warning("cannot write to the control topic: " + Failure.rootCause(error));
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

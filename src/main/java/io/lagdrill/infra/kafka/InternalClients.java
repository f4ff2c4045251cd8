package io.lagdrill.infra.kafka;

import io.lagdrill.core.unit.Bytes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * Creates the Kafka clients that lagdrill uses for its own purposes. They get only the connection
 * settings of a drill, and none of them commits an offset or creates a topic.
 */
public final class InternalClients {
  /** This is the lowest session timeout that brokers allow by default. */
  private static final int WORKER_SESSION_MILLIS = 6000;

  private static final int MAX_CONTROL_RECORD_BYTES = 16 * 1024 * 1024;

  private static final String CANARY_CLIENT_ID = "lagdrill-canary";

  private InternalClients() {}

  /** Creates the consumer with which the audit reads what is left in a group's partitions. */
  public static KafkaConsumer<ByteBuffer, ByteBuffer> auditReader(KafkaAccess kafka) {
    Map<String, Object> settings = reader(kafka);
    settings.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    return new KafkaConsumer<>(
        settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
  }

  /** Creates the consumer with which {@code lagdrill sample} reads a topic. */
  public static KafkaConsumer<byte[], byte[]> sampleReader(KafkaAccess kafka, Duration timeout) {
    Map<String, Object> settings = reader(kafka);
    settings.put(ConsumerConfig.CLIENT_ID_CONFIG, "lagdrill-sample");
    settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
    return consumer(settings);
  }

  /** Creates the consumer with which a mirror follows the end of its source. */
  public static KafkaConsumer<byte[], byte[]> mirrorReader(KafkaAccess kafka) {
    Map<String, Object> settings = reader(kafka);
    settings.put(ConsumerConfig.CLIENT_ID_CONFIG, "lagdrill-mirror");
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "latest");
    settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 5000);
    // The brokers then answer about twenty times a second, and not once for each batch that is
    // written.
    settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, (int) (256 * Bytes.KB));
    return consumer(settings);
  }

  private static Map<String, Object> reader(KafkaAccess kafka) {
    Map<String, Object> settings = passive(kafka);
    // On a truncated log this goes back to where the log diverged, and past retention to its start.
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, (int) (8 * Bytes.MB));
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
    return settings;
  }

  /** Creates a canary's producer, which sends each message at once and waits for all replicas. */
  public static KafkaProducer<byte[], byte[]> canaryProducer(KafkaAccess kafka, Duration timeout) {
    Map<String, Object> settings = kafka.settings();
    int millis = (int) timeout.toMillis();
    settings.put(ProducerConfig.CLIENT_ID_CONFIG, CANARY_CLIENT_ID);
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, millis);
    settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, millis);
    settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, millis);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Creates a canary's consumer, which starts at the end of the log. */
  public static KafkaConsumer<byte[], byte[]> canaryConsumer(KafkaAccess kafka) {
    Map<String, Object> settings = passive(kafka);
    settings.put(ConsumerConfig.CLIENT_ID_CONFIG, CANARY_CLIENT_ID);
    return consumer(settings);
  }

  /** Creates a consumer of the workers' control topic, which starts at the end of the log. */
  public static KafkaConsumer<byte[], byte[]> controlConsumer(KafkaAccess kafka) {
    return consumer(passive(kafka));
  }

  /** Creates a producer for the workers' control topic, whose sends hardly ever block. */
  public static KafkaProducer<byte[], byte[]> controlProducer(KafkaAccess kafka) {
    Map<String, Object> settings = kafka.settings();
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 250);
    settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_CONTROL_RECORD_BYTES);
    settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5000);
    settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 30_000);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Creates a worker's member of the consumer group that divides the load among the workers. */
  public static KafkaConsumer<byte[], byte[]> workerMember(
      KafkaAccess kafka, String group, String worker) {
    Map<String, Object> settings = member(kafka, group, worker, WORKER_SESSION_MILLIS);
    // The assignor is eager, so that each generation of the group accounts for every partition.
    settings.put(
        ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, RangeAssignor.class.getName());
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 300);
    settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 15_000);
    return consumer(settings);
  }

  /** Creates the one member of the consumer group that shows a cluster that a run is live. */
  public static KafkaConsumer<byte[], byte[]> leaseMember(
      KafkaAccess kafka, String group, String holder, Duration session) {
    Map<String, Object> settings = member(kafka, group, holder, (int) session.toMillis());
    // With static membership, a resumed run replaces the member of its killed process at once.
    settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "run");
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
    return consumer(settings);
  }

  private static Map<String, Object> member(
      KafkaAccess kafka, String group, String clientId, int sessionMillis) {
    Map<String, Object> settings = passive(kafka);
    settings.put(ConsumerConfig.GROUP_ID_CONFIG, group);
    settings.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId);
    settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
    settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, sessionMillis);
    return settings;
  }

  private static Map<String, Object> passive(KafkaAccess kafka) {
    Map<String, Object> settings = kafka.settings();
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return settings;
  }

  private static KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }
}

package io.lagdrill.infra.kafka;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Chooses the settings of the drill's producers. The drill's own settings override lagdrill's
 * defaults.
 */
public final class ProducerSettings {
  private static final long MAX_BATCH_BYTES = 256 * Bytes.KB;

  private ProducerSettings() {}

  public static Map<String, Object> of(Workload workload, KafkaAccess kafka, String clientId) {
    Map<String, Object> settings = kafka.workloadSettings();
    settings.putAll(of(workload));
    settings.put(ProducerConfig.CLIENT_ID_CONFIG, clientId);
    if (workload.transactions() != null) {
      settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, clientId);
    }
    return settings;
  }

  /** Returns the {@code batch.size} in force. */
  public static double batchBytes(Workload workload) {
    return number(workload, ProducerConfig.BATCH_SIZE_CONFIG);
  }

  /** Returns the {@code linger.ms} in force. */
  public static double lingerSeconds(Workload workload) {
    return number(workload, ProducerConfig.LINGER_MS_CONFIG) / 1000;
  }

  private static double number(Workload workload, String name) {
    return Double.parseDouble(String.valueOf(of(workload).get(name)));
  }

  private static Map<String, Object> of(Workload workload) {
    long partitions = workload.topics().values().stream().mapToLong(Topic::partitions).sum();
    int largest = RecordOverhead.IN_OWN_BATCH + workload.largestBytes();
    long buffer =
        Math.min(64 * Bytes.MB, Runtime.getRuntime().maxMemory() / 8 / workload.producers());
    Map<String, Object> settings = new HashMap<>();
    settings.put(ProducerConfig.ACKS_CONFIG, "all");
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 10);
    // Each partition in use reserves a whole batch of the buffer.
    settings.put(
        ProducerConfig.BATCH_SIZE_CONFIG,
        (int) Math.max(16 * Bytes.KB, Math.min(MAX_BATCH_BYTES, buffer / partitions / 2)));
    settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, Math.max(buffer, 2L * largest));
    settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, (int) Math.max(Bytes.MB, largest));
    settings.put(ProducerConfig.SEND_BUFFER_CONFIG, -1);
    // A producer that is blocked on its buffer cannot follow orders, so it must not block for long.
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 500);
    if (workload.transactions() != null) {
      // A send that times out would fail the whole transaction.
      settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 10_000);
      // A transaction that a killed process leaves open blocks every reader for this long.
      settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 15_000);
    }
    settings.putAll(workload.producer());
    return settings;
  }

  /** Creates a producer, and passes the death of its network thread to a handler. */
  public static KafkaProducer<byte[], byte[]> connect(
      Map<String, Object> settings, Thread.UncaughtExceptionHandler onDeath) {
    KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    // Kafka only logs the death of its network thread, after which no send would ever complete.
    String network =
        "kafka-producer-network-thread | " + settings.get(ProducerConfig.CLIENT_ID_CONFIG);
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals(network))
        .forEach(thread -> thread.setUncaughtExceptionHandler(onDeath));
    return producer;
  }
}

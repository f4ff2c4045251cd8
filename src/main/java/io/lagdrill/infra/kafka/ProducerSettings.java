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

/** lagdrill's defaults for a producer, under the drill's own settings. */
public final class ProducerSettings {
  private static final long LARGEST_BATCH = 256 * Bytes.KB;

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

  /** The {@code batch.size} in force. */
  public static double batchBytes(Workload workload) {
    return number(workload, ProducerConfig.BATCH_SIZE_CONFIG);
  }

  /** The {@code linger.ms} in force. */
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
        (int) Math.max(16 * Bytes.KB, Math.min(LARGEST_BATCH, buffer / partitions / 2)));
    settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, Math.max(buffer, 2L * largest));
    settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, (int) Math.max(Bytes.MB, largest));
    settings.put(ProducerConfig.SEND_BUFFER_CONFIG, -1);
    // A producer that waits for its buffer hears no order, so it must not wait long.
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 500);
    if (workload.transactions() != null) {
      // A wait that runs out spoils the whole transaction.
      settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 10_000);
      // One that a killed process leaves open holds up every reader for this long.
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
    // Kafka only logs the death of its own thread, after which every send would wait in vain.
    String network =
        "kafka-producer-network-thread | " + settings.get(ProducerConfig.CLIENT_ID_CONFIG);
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals(network))
        .forEach(thread -> thread.setUncaughtExceptionHandler(onDeath));
    return producer;
  }
}

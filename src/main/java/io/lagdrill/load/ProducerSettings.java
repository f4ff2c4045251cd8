package io.lagdrill.load;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.unit.Bytes;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** lagdrill's defaults for a producer, under the drill's own settings. */
public final class ProducerSettings {
  private static final long LARGEST_BATCH = 256 * Bytes.KB;

  /** A record's framing, key and stamp, generously. */
  private static final int RECORD_OVERHEAD = 4096;

  private ProducerSettings() {}

  static Map<String, Object> of(Workload workload, KafkaAccess kafka) {
    Map<String, Object> settings = kafka.workloadSettings();
    settings.putAll(of(workload));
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
    int largest = RECORD_OVERHEAD + workload.largestBytes();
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
}

package io.lagdrill.infra.kafka;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RunNames;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * The settings of one of the drill's consumers. All consumers of the process share a quarter of the
 * heap, which sets the size of each one's queue and default fetches.
 *
 * @param topics the topics that it reads, as the cluster names them
 * @param allTopics all topics of the run, in the drill's order
 */
public record ConsumerSettings(
    Map<String, Object> client, List<String> topics, List<String> allTopics, long queueBytes) {
  /** A queued row takes about this much memory, apart from its key and value. */
  public static final int QUEUED_ROW_BYTES = 72;

  private static final Duration DEFAULT_POLL_INTERVAL = Duration.ofMinutes(5);
  private static final Duration MIN_POLL_INTERVAL = Duration.ofSeconds(3);

  /**
   * A consumer buffers at most this many transactions. More would only be copied by the garbage
   * collector.
   */
  private static final long MAX_BUFFERED_BATCHES = 4;

  /** The number of consumers in this process, and of brokers that they fetch from. */
  public record Scale(int consumers, int brokers) {}

  public boolean newProtocol() {
    return newProtocol(client);
  }

  private static boolean newProtocol(Map<String, ?> settings) {
    return "consumer"
        .equalsIgnoreCase(String.valueOf(settings.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG)));
  }

  public static ConsumerSettings of(
      Drill drill, RunNames names, String group, KafkaAccess kafka, Scale scale, String clientId) {
    Group spec = drill.group(group);
    long memoryBytes =
        Math.min(
            MAX_BUFFERED_BATCHES * spec.sink().transactionBytes(),
            Runtime.getRuntime().maxMemory() / 4 / Math.max(1, scale.consumers()));
    // Half is for the queue, and half for the fetches in flight, one to each broker.
    long queueBytes = memoryBytes / 2;
    int fetchBytes = (int) Math.max(128 * Bytes.KB, memoryBytes / 2 / Math.max(2, scale.brokers()));
    double meanBytes =
        drill.topicsOf(group).stream()
            .mapToDouble(topic -> drill.workload().sizesOf(topic).meanBytes())
            .max()
            .orElse(0);
    boolean bulk = spec.sink().bulk();

    Map<String, Object> client = kafka.workloadSettings();
    Map<String, Object> userSettings = new HashMap<>(client);
    userSettings.putAll(spec.consumer());
    client.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, fetchBytes);
    client.put(
        ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, (int) Math.min(fetchBytes, Bytes.MB));
    client.put(
        ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
        (int)
            Math.max(
                1, Math.min(bulk ? 1000 : 500, queueBytes / 2.0 / (meanBytes + QUEUED_ROW_BYTES))));
    client.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    // A fetch that waits on empty partitions holds up the others of its broker.
    client.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
    client.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    if (!newProtocol(userSettings)) {
      // Members hear of a rebalance with their next heartbeat.
      client.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
    }
    client.put(
        ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, (int) pollInterval(drill, group).toMillis());
    client.putAll(spec.consumer());
    client.put(ConsumerConfig.GROUP_ID_CONFIG, names.group(group));
    client.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId);
    client.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    client.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    // A reset would silently skip deleted messages.
    client.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    return new ConsumerSettings(
        client,
        drill.topicsOf(group).stream().map(names::topic).toList(),
        List.copyOf(names.topics().values()),
        queueBytes);
  }

  /**
   * Returns a group's {@code max.poll.interval.ms}. If the group sets none and a fault is to stall
   * one of its consumers, that is half the fault's length instead of Kafka's five minutes.
   */
  public static Duration pollInterval(Drill drill, String group) {
    String configured =
        drill.group(group).consumer().get(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG);
    if (configured != null) {
      return Duration.ofMillis(Long.parseLong(configured.strip()));
    }
    return drill.faults().stream()
        .filter(fault ->
            fault.kind().target() == FaultKind.Target.POLL_LOOP
                && (fault.group() == null || fault.group().equals(group)))
        .map(fault -> Collections.max(List.of(MIN_POLL_INTERVAL, fault.length().dividedBy(2))))
        .reduce(DEFAULT_POLL_INTERVAL, (one, other) -> Collections.min(List.of(one, other)));
  }

  public KafkaConsumer<ByteBuffer, ByteBuffer> connect() {
    return new KafkaConsumer<>(client, new ByteBufferDeserializer(), new ByteBufferDeserializer());
  }
}

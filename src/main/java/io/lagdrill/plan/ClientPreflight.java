package io.lagdrill.plan;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.SpellingSuggester;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/**
 * lagdrill's own side: the settings that go to Kafka's clients, and the memory that they ask for.
 */
final class ClientPreflight {
  /** A large message is held by the fetch, the queue and the write at once. */
  private static final int COPIES = 3;

  private ClientPreflight() {}

  static Plan.Client check(Drill drill, Plan.Kafka kafka, PlanFindings findings) {
    Map<String, ConfigDef.ConfigKey> ofProducer = ProducerConfig.configDef().configKeys();
    Map<String, ConfigDef.ConfigKey> ofConsumer = ConsumerConfig.configDef().configKeys();
    Map<String, ConfigDef.ConfigKey> ofAny =
        new HashMap<>(AdminClientConfig.configDef().configKeys());
    ofAny.putAll(ofProducer);
    ofAny.putAll(ofConsumer);
    Workload workload = drill.workload();
    settings("kafka.properties", drill.kafka().properties(), ofAny, findings);
    settings("workload.producer", workload.producer(), ofProducer, findings);
    int processes = Math.max(1, drill.workers());
    double heap = (double) Runtime.getRuntime().maxMemory();
    double each =
        number(
            workload.producer(),
            ProducerConfig.BUFFER_MEMORY_CONFIG,
            2.0 * workload.largestBytes());
    double buffers =
        Math.min((double) kafka.logicalBytes(), each * workload.producers() * processes);
    int consumers = 0;
    for (String name : drill.groups().keySet()) {
      Group group = drill.group(name);
      if (!group.isExternal()) {
        settings("groups." + name + ".consumer", group.consumer(), ofConsumer, findings);
        consumers += group.consumers();
        buffers += Math.min((double) kafka.logicalBytes(), fetches(drill, name, kafka.brokers()));
      }
    }
    if (buffers > heap && drill.workers() == 0) {
      findings.refuse(
          "the clients' buffers can take %s (buffer.memory, the fetch sizes and the largest"
              + " message), and the heap is %s; lower them, use workers, or set"
              + " LAGDRILL_JAVA_OPTS=-Xmx%dg",
          HumanFormat.bytes(buffers),
          HumanFormat.bytes(heap),
          (long) Math.ceil(2 * buffers / Bytes.GB));
    }
    return new Plan.Client(
        workload.producers() * processes,
        consumers,
        Math.round(buffers),
        Math.round(heap * processes));
  }

  /** Fetch sizes that the drill leaves open are sized to the heap, so only its own count here. */
  private static double fetches(Drill drill, String name, int brokers) {
    Group group = drill.group(name);
    int partitions = drill.partitionsOf(name);
    int busy = Math.min(group.consumers(), partitions);
    int largest =
        drill.topicsOf(name).stream()
            .mapToInt(topic -> drill.workload().sizesOf(topic).largestBytes())
            .max()
            .orElse(0);
    double byFetch =
        number(group.consumer(), ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 0) * brokers * busy;
    double byPartition =
        number(group.consumer(), ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, (double) Bytes.MB)
            * partitions;
    // One fetch from each broker, and an earlier one that queued rows still point into.
    return Math.max(
        (double) COPIES * largest * busy, Math.min(byFetch, byPartition) * (1 + 1.0 / brokers));
  }

  private static double number(Map<String, String> settings, String name, double otherwise) {
    return settings.containsKey(name) ? Double.parseDouble(settings.get(name)) : otherwise;
  }

  /** Kafka's clients ignore a name that they do not know, which a plug-in may know. */
  private static void settings(
      String path,
      Map<String, String> given,
      Map<String, ConfigDef.ConfigKey> known,
      PlanFindings findings) {
    given.forEach(
        (name, value) -> {
          ConfigDef.ConfigKey key = known.get(name);
          if (key == null && SpellingSuggester.nearest(name, known.keySet()).isPresent()) {
            findings.refuse(
                "%s: %s", path, SpellingSuggester.unknown("setting", name, known.keySet()));
          } else if (key == null) {
            findings.warn(
                "%s: this Kafka client has no setting %s, so only a plug-in can use it",
                path, name);
          } else if (key.type != ConfigDef.Type.PASSWORD) {
            try {
              Object parsed = ConfigDef.parseType(name, value, key.type);
              if (key.validator != null) {
                key.validator.ensureValid(name, parsed);
              }
            } catch (ConfigException e) {
              findings.refuse("%s: %s", path, DrillException.rootCause(e));
            }
          }
        });
  }
}

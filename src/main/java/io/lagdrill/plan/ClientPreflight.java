package io.lagdrill.plan;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Workload;
import io.lagdrill.infra.kafka.ClientSettingCatalog;
import java.util.Map;
import java.util.Set;

/** Checks the settings for lagdrill's own Kafka clients, and that their buffers fit in the heap. */
final class ClientPreflight {
  /** A large message is held by the fetch, the queue and the write at once. */
  private static final int COPIES_IN_MEMORY = 3;

  private ClientPreflight() {}

  static Plan.Client check(Drill drill, Plan.Kafka kafka, PlanFindings findings) {
    ClientSettingCatalog consumerSettings = ClientSettingCatalog.ofConsumer();
    Workload workload = drill.workload();
    checkSettings(
        "kafka.properties",
        drill.kafka().properties(),
        ClientSettingCatalog.ofAnyClient(),
        findings);
    checkSettings(
        "workload.producer", workload.producer(), ClientSettingCatalog.ofProducer(), findings);
    int processes = Math.max(1, drill.workers());
    double heap = (double) Runtime.getRuntime().maxMemory();
    double producerBuffer =
        number(
            workload.producer(), ClientSettingCatalog.BUFFER_MEMORY, 2.0 * workload.largestBytes());
    double buffers =
        Math.min((double) kafka.logicalBytes(), producerBuffer * workload.producers() * processes);
    int consumers = 0;
    for (String name : drill.groups().keySet()) {
      Group group = drill.group(name);
      if (!group.isExternal()) {
        checkSettings("groups." + name + ".consumer", group.consumer(), consumerSettings, findings);
        consumers += group.consumers();
        buffers +=
            Math.min((double) kafka.logicalBytes(), fetchBytes(drill, name, kafka.brokers()));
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

  /**
   * Returns the bytes that a group's fetches can hold. Only fetch sizes that the drill sets count,
   * because lagdrill fits the others to the heap.
   */
  private static double fetchBytes(Drill drill, String name, int brokers) {
    Group group = drill.group(name);
    int partitions = drill.partitionsOf(name);
    int busyConsumers = Math.min(group.consumers(), partitions);
    int largest =
        drill.topicsOf(name).stream()
            .mapToInt(topic -> drill.workload().sizesOf(topic).largestBytes())
            .max()
            .orElse(0);
    double byFetch =
        number(group.consumer(), ClientSettingCatalog.FETCH_MAX_BYTES, 0) * brokers * busyConsumers;
    double byPartition =
        number(group.consumer(), ClientSettingCatalog.MAX_PARTITION_FETCH_BYTES, (double) Bytes.MB)
            * partitions;
    // A consumer holds one fetch from each broker, and an earlier one that queued rows refer to.
    return Math.max(
        (double) COPIES_IN_MEMORY * largest * busyConsumers,
        Math.min(byFetch, byPartition) * (1 + 1.0 / brokers));
  }

  private static double number(Map<String, String> settings, String name, double fallback) {
    return settings.containsKey(name) ? Double.parseDouble(settings.get(name)) : fallback;
  }

  /** Refuses invalid values and likely typos. Any other unknown name may be a plug-in's. */
  private static void checkSettings(
      String path, Map<String, String> given, ClientSettingCatalog catalog, PlanFindings findings) {
    Set<String> known = catalog.names();
    given.forEach((name, value) -> {
      if (known.contains(name)) {
        catalog
            .whyInvalid(name, value)
            .ifPresent(reason -> findings.refuse("%s: %s", path, reason));
      } else if (SpellingSuggester.nearest(name, known).isPresent()) {
        findings.refuse("%s: %s", path, SpellingSuggester.unknown("setting", name, known));
      } else {
        findings.warn(
            "%s: this Kafka client has no setting %s, so only a plug-in can use it", path, name);
      }
    });
  }
}

package io.lagdrill.drill.file;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Checks the settings that are passed to Kafka, as far as that is possible without Kafka's classes.
 */
final class KafkaSettingChecks {
  /** A setting that lagdrill manages, with the only values that a drill may give it. */
  private record ManagedSetting(String name, String reason, List<String> allowed) {
    ManagedSetting(String name, String reason, String... allowed) {
      this(name, reason, List.of(allowed));
    }
  }

  private static final String BYTES_ARE_AUDITED =
      "the audit checks the bytes as lagdrill sent them";
  private static final List<ManagedSetting> MANAGED =
      List.of(
          new ManagedSetting("bootstrap.servers", "the brokers are those of kafka.bootstrap"),
          new ManagedSetting("interceptor.classes", BYTES_ARE_AUDITED),
          new ManagedSetting("key.serializer", BYTES_ARE_AUDITED),
          new ManagedSetting("value.serializer", BYTES_ARE_AUDITED),
          new ManagedSetting("key.deserializer", BYTES_ARE_AUDITED),
          new ManagedSetting("value.deserializer", BYTES_ARE_AUDITED),
          new ManagedSetting(
              "acks",
              "without acknowledgements there is nothing to audit; use all or 1",
              "all",
              "-1",
              "1"),
          new ManagedSetting(
              "transactional.id", "each producer gets its own under workload.transactions"),
          new ManagedSetting(
              "partitioner.class",
              "lagdrill picks each partition; a topic's keys shape the spread"),
          new ManagedSetting(
              "group.id", "each run has groups of its own; for the team's group, use external"),
          new ManagedSetting("group.instance.id", "consumers that share it would fence each other"),
          new ManagedSetting(
              "enable.auto.commit", "offsets are committed only after their rows", "false"),
          new ManagedSetting(
              "auto.offset.reset", "a reset would skip lost messages unseen", "none"),
          new ManagedSetting(
              "allow.auto.create.topics", "a run creates only its own topics", "false"));
  private static final List<String> CLASSIC_ONLY =
      List.of("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy");

  private KafkaSettingChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    Workload workload = drill.workload();
    checkManaged("kafka.properties", drill.kafka().properties(), errors);
    checkManaged("workload.producer", workload.producer(), errors);
    idempotence(workload.producer(), drill.kafka().properties(), errors);
    errors.require(
        workload.transactions() == null || !value(workload.producer(), "acks").equals("1"),
        "workload.producer.acks",
        "transactions need acks: all");
    for (String limit : List.of("max.request.size", "buffer.memory")) {
      requireFits(workload.largestBytes(), workload.producer(), "workload.producer", limit, errors);
    }
    drill
        .groups()
        .forEach((name, group) ->
            consumer(
                "groups." + name + ".consumer",
                group.consumer(),
                drill.kafka().properties(),
                errors));
    workload.topics().forEach((name, topic) -> topic(drill, name, topic, errors));
  }

  static OptionalLong number(Map<String, String> settings, String name) {
    String value = value(settings, name);
    return value.matches("\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(value))
        : OptionalLong.empty();
  }

  private static String value(Map<String, String> settings, String name) {
    return settings.getOrDefault(name, "").strip().toLowerCase(Locale.ROOT);
  }

  private static void checkManaged(
      String path, Map<String, String> settings, ValidationErrors errors) {
    for (ManagedSetting managed : MANAGED) {
      if (settings.containsKey(managed.name)
          && !managed.allowed.contains(value(settings, managed.name))) {
        errors.at(path + "." + managed.name, managed.name + " is refused: " + managed.reason);
      }
    }
    settings.forEach((name, value) ->
        errors.require(
            !name.matches(".*\\.(ms|bytes|size|memory|records)")
                || value.strip().matches("-?\\d{1,18}"),
            path + "." + name,
            name + " goes to Kafka as it is, so it takes plain digits with no unit"));
  }

  /** One client's settings, laid over those of {@code kafka.properties}, which all clients get. */
  private record Merged(String ownPath, Map<String, String> own, Map<String, String> shared) {
    Map<String, String> settings() {
      Map<String, String> all = new HashMap<>(shared);
      all.putAll(own);
      return all;
    }

    String pathOf(String name) {
      return (own.containsKey(name) ? ownPath : "kafka.properties") + "." + name;
    }
  }

  private static void idempotence(
      Map<String, String> own, Map<String, String> shared, ValidationErrors errors) {
    Merged merged = new Merged("workload.producer", own, shared);
    Map<String, String> producer = merged.settings();
    String idempotenceKey = "enable.idempotence";
    // lagdrill sets acks itself, so only workload.producer can change it.
    if (value(own, "acks").equals("1")) {
      errors.require(
          !value(producer, idempotenceKey).equals("true"),
          merged.pathOf(idempotenceKey),
          "enable.idempotence needs acks: all");
      return;
    }
    String why =
        " switches idempotence off, and retries could then double or reorder messages; to rehearse"
            + " that, set acks: 1";
    errors.require(
        !value(producer, idempotenceKey).equals("false"),
        merged.pathOf(idempotenceKey),
        "this" + why);
    errors.require(
        number(producer, "retries").orElse(1) > 0, merged.pathOf("retries"), "retries: 0" + why);
    String inFlight = "max.in.flight.requests.per.connection";
    errors.require(
        number(producer, inFlight).orElse(1) <= 5,
        merged.pathOf(inFlight),
        "more than 5 in flight" + why);
  }

  private static void consumer(
      String path, Map<String, String> own, Map<String, String> shared, ValidationErrors errors) {
    checkManaged(path, own, errors);
    Merged merged = new Merged(path, own, shared);
    Map<String, String> consumer = merged.settings();
    if (value(consumer, "group.protocol").equals("consumer")) {
      for (String name : CLASSIC_ONLY) {
        errors.require(
            !consumer.containsKey(name),
            merged.pathOf(name),
            "with group.protocol: consumer the brokers decide " + name + "; leave it out");
      }
    } else {
      errors.require(
          !consumer.containsKey("group.remote.assignor"),
          merged.pathOf("group.remote.assignor"),
          "group.remote.assignor needs group.protocol: consumer");
    }
  }

  private static void topic(Drill drill, String name, Topic topic, ValidationErrors errors) {
    String path = "workload.topics." + name + ".config";
    checkManaged(path, topic.config(), errors);
    errors.require(
        !value(topic.config(), "cleanup.policy").contains("compact"),
        path + ".cleanup.policy",
        "compaction is refused: the audit would count what it removes as lost");
    Map<String, String> config = new HashMap<>(topic.config());
    // Other clusters have limits of their own, which the plan reads.
    if (drill.kafka().sandboxed() && !errors.isBroken("kafka")) {
      config.putIfAbsent("max.message.bytes", Integer.toString(Topic.DEFAULT_MAX_MESSAGE_BYTES));
    }
    requireFits(drill.workload().largestBytes(name), config, path, "max.message.bytes", errors);
  }

  private static void requireFits(
      int largest,
      Map<String, String> settings,
      String path,
      String limit,
      ValidationErrors errors) {
    long max = number(settings, limit).orElse(Long.MAX_VALUE);
    errors.require(
        largest + RecordOverhead.IN_OWN_BATCH <= max,
        path + "." + limit,
        "messages of %s do not fit %s, which is %d; it needs %d or more"
            .formatted(
                HumanFormat.bytes(largest), limit, max, largest + RecordOverhead.IN_OWN_BATCH));
  }
}

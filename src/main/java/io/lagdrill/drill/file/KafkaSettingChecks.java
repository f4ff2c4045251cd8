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
 * The settings that pass through to Kafka, as far as they can be judged without Kafka's classes.
 */
final class KafkaSettingChecks {
  /** A setting that lagdrill decides, and the only values that agree with it. */
  private record Fixed(String name, String reason, List<String> allowed) {
    Fixed(String name, String reason, String... allowed) {
      this(name, reason, List.of(allowed));
    }
  }

  private static final String BYTES = "the audit checks the bytes as lagdrill sent them";
  private static final List<Fixed> ANY_CLIENT =
      List.of(
          new Fixed("bootstrap.servers", "the brokers are those of kafka.bootstrap"),
          new Fixed("interceptor.classes", BYTES),
          new Fixed("key.serializer", BYTES),
          new Fixed("value.serializer", BYTES),
          new Fixed("key.deserializer", BYTES),
          new Fixed("value.deserializer", BYTES),
          new Fixed(
              "acks",
              "without acknowledgements there is nothing to audit; use all or 1",
              "all",
              "-1",
              "1"),
          new Fixed("transactional.id", "each producer gets its own under workload.transactions"),
          new Fixed(
              "partitioner.class",
              "lagdrill picks each partition; a topic's keys shape the spread"),
          new Fixed(
              "group.id", "each run has groups of its own; for the team's group, use external"),
          new Fixed("group.instance.id", "consumers that share it would fence each other"),
          new Fixed("enable.auto.commit", "offsets are committed only after their rows", "false"),
          new Fixed("auto.offset.reset", "a reset would skip lost messages unseen", "none"),
          new Fixed("allow.auto.create.topics", "a run creates only its own topics", "false"));
  private static final List<String> CLASSIC_ONLY =
      List.of("session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy");

  private KafkaSettingChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    Workload workload = drill.workload();
    fixed("kafka.properties", drill.kafka().properties(), errors);
    fixed("workload.producer", workload.producer(), errors);
    idempotence(workload.producer(), drill.kafka().properties(), errors);
    errors.require(
        workload.transactions() == null || !value(workload.producer(), "acks").equals("1"),
        "workload.producer.acks",
        "transactions need acks: all");
    for (String limit : List.of("max.request.size", "buffer.memory")) {
      fits(workload.largestBytes(), workload.producer(), "workload.producer", limit, errors);
    }
    drill
        .groups()
        .forEach(
            (name, group) ->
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

  private static void fixed(String path, Map<String, String> settings, ValidationErrors errors) {
    for (Fixed fixed : ANY_CLIENT) {
      if (settings.containsKey(fixed.name)
          && !fixed.allowed.contains(value(settings, fixed.name))) {
        errors.at(path + "." + fixed.name, fixed.name + " is refused: " + fixed.reason);
      }
    }
    settings.forEach(
        (name, value) ->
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
    String switched = "enable.idempotence";
    // lagdrill sets acks itself, so only workload.producer can change it.
    if (value(own, "acks").equals("1")) {
      errors.require(
          !value(producer, switched).equals("true"),
          merged.pathOf(switched),
          "enable.idempotence needs acks: all");
      return;
    }
    String why =
        " switches idempotence off, and retries could then double or reorder messages; to rehearse"
            + " that, set acks: 1";
    errors.require(
        !value(producer, switched).equals("false"), merged.pathOf(switched), "this" + why);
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
    fixed(path, own, errors);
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
    fixed(path, topic.config(), errors);
    errors.require(
        !value(topic.config(), "cleanup.policy").contains("compact"),
        path + ".cleanup.policy",
        "compaction is refused: the audit would count what it removes as lost");
    Map<String, String> config = new HashMap<>(topic.config());
    // Other clusters have limits of their own, which the plan reads.
    if (drill.kafka().sandboxed() && !errors.isBroken("kafka")) {
      config.putIfAbsent("max.message.bytes", Integer.toString(Topic.USUAL_LIMIT));
    }
    fits(drill.workload().largestBytes(name), config, path, "max.message.bytes", errors);
  }

  private static void fits(
      int largest,
      Map<String, String> settings,
      String path,
      String limit,
      ValidationErrors errors) {
    long most = number(settings, limit).orElse(Long.MAX_VALUE);
    errors.require(
        largest + RecordOverhead.IN_OWN_BATCH <= most,
        path + "." + limit,
        "messages of %s do not fit %s, which is %d; it needs %d or more"
            .formatted(
                HumanFormat.bytes(largest), limit, most, largest + RecordOverhead.IN_OWN_BATCH));
  }
}

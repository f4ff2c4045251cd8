package io.lagdrill.drill.file;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Share;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Checks the topics and the groups that read them. */
final class WorkloadChecks {
  /** This tolerance lets three shares of 33.3% count as 100%. */
  static final double ROUNDING = 0.0011;

  private static final int MAX_TOPICS = 1000;
  private static final int MAX_PARTITIONS = 100_000;
  private static final int MAX_GROUPS = 200;

  private WorkloadChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    Workload workload = drill.workload();
    DrillChecks.requireAbsoluteRate("workload.rate", workload.rate(), errors);
    DrillChecks.checkCount(
        "workload.topics", "topics", workload.topics().size(), MAX_TOPICS, errors);
    long partitions = workload.topics().values().stream().mapToLong(Topic::partitions).sum();
    errors.require(
        partitions <= MAX_PARTITIONS,
        "workload.topics",
        "%s partitions in all; the limit is %s"
            .formatted(HumanFormat.exact(partitions), HumanFormat.exact(MAX_PARTITIONS)));
    Workload generated = workload.withoutMirrors();
    errors.require(
        workload.mirroredTopics().isEmpty()
            || generated.topics().isEmpty()
            || !workload.rate().equals(Rate.MAX),
        "workload.rate",
        "mirrored topics come on top of workload.rate, so it cannot be max");
    errors.require(
        drill.mirror() == null
            || !workload.mirroredTopics().isEmpty()
            || errors.isBroken("workload"),
        "mirror",
        "no topic has a mirror, such as mirror: prod.payments");
    List<Share> given =
        generated.topics().values().stream().map(Topic::share).filter(Objects::nonNull).toList();
    shares("workload.topics", given, generated, errors);
    if (given.size() < generated.topics().size()) {
      errors.require(
          Math.abs(sum(given) - 1) > 1e-9,
          "workload.topics",
          "the shares already add up to 100%, which leaves nothing for the topics without one");
    }
    workload.topics().forEach((name, topic) -> topic(drill, name, topic, errors));
    DrillChecks.checkCount("groups", "groups", drill.groups().size(), MAX_GROUPS, errors);
    drill.groups().forEach((name, group) -> group(drill, name, group, errors));
  }

  /** Requires shares to add up to 100% if every topic has one, and to at most 100% otherwise. */
  static void shares(
      String path, Collection<Share> given, Workload workload, ValidationErrors errors) {
    double sum = sum(given);
    boolean all = !given.isEmpty() && given.size() == workload.topics().size();
    errors.require(
        all ? Math.abs(sum - 1) <= ROUNDING : sum <= 1 + ROUNDING,
        path,
        "the topics' shares add up to " + HumanFormat.share(sum) + ", not 100%");
  }

  private static double sum(Collection<Share> shares) {
    return shares.stream().mapToDouble(Share::value).sum();
  }

  private static void topic(Drill drill, String name, Topic topic, ValidationErrors errors) {
    String path = "workload.topics." + name;
    DrillChecks.checkName(path, name, errors);

    Integer replication =
        topic.replication() != null ? topic.replication() : drill.kafka().replication();
    if (replication != null
        && drill.kafka().sandboxed()
        && !errors.isBroken("kafka")
        && !errors.isBroken("sandbox")) {
      errors.require(
          replication <= drill.sandbox().brokers(),
          topic.replication() != null ? path + ".replication" : "kafka.replication",
          "%d replicas need as many brokers, and sandbox.brokers is %d"
              .formatted(replication, drill.sandbox().brokers()));
    }
    long inSync = KafkaSettingChecks.number(topic.config(), "min.insync.replicas").orElse(1);
    errors.require(
        replication == null || inSync <= replication,
        path + ".config.min.insync.replicas",
        "min.insync.replicas is %d, more than the topic's %d replicas"
            .formatted(inSync, replication));
  }

  private static void group(Drill drill, String name, Group group, ValidationErrors errors) {
    String path = "groups." + name;
    DrillChecks.checkName(path, name, errors);
    for (int i = 0; i < group.topics().size(); i++) {
      String topic = group.topics().get(i);
      errors.requireKnown(
          path + ".topics." + i, "topic", topic, drill.workload().topics().keySet());
      errors.require(
          group.topics().indexOf(topic) == i,
          path + ".topics." + i,
          UnitParser.quote(topic) + " is listed twice");
    }
    errors.require(
        group.maxRate() == null || group.maxRate().value() > 0,
        path + ".max_rate",
        "with a max_rate of 0 the group never catches up; leave it out for no limit");
    Group.External external = group.external();
    if (external != null) {
      errors.require(
          external.pause().isEmpty() == external.resume().isEmpty(),
          path + ".external",
          "pause and resume go together");
    }
  }
}

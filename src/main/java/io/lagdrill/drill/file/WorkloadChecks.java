package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Share;
import io.lagdrill.unit.Typed;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Topics, and the groups that read them. */
final class WorkloadChecks {
  /** Three shares of 33.3% count as the whole. */
  static final double ROUNDING = 0.0011;

  private static final int MOST_TOPICS = 1000;
  private static final int MOST_PARTITIONS = 100_000;
  private static final int MOST_GROUPS = 200;

  private WorkloadChecks() {}

  static void check(Drill drill, Problems problems) {
    Workload workload = drill.workload();
    Checks.absolute("workload.rate", workload.rate(), problems);
    Checks.count("workload.topics", "topics", workload.topics().size(), MOST_TOPICS, problems);
    long partitions = workload.topics().values().stream().mapToLong(Topic::partitions).sum();
    problems.require(
        partitions <= MOST_PARTITIONS,
        "workload.topics",
        "%s partitions in all; the limit is %s"
            .formatted(Human.exact(partitions), Human.exact(MOST_PARTITIONS)));
    List<Share> given =
        workload.topics().values().stream().map(Topic::share).filter(Objects::nonNull).toList();
    shares("workload.topics", given, workload, problems);
    if (given.size() < workload.topics().size()) {
      problems.require(
          Math.abs(sum(given) - 1) > 1e-9,
          "workload.topics",
          "the shares already add up to 100%, which leaves nothing for the topics without one");
    }
    workload.topics().forEach((name, topic) -> topic(drill, name, topic, problems));
    Checks.count("groups", "groups", drill.groups().size(), MOST_GROUPS, problems);
    drill.groups().forEach((name, group) -> group(drill, name, group, problems));
  }

  /** Shares for every topic make up the whole; shares for some must leave room. */
  static void shares(String path, Collection<Share> given, Workload workload, Problems problems) {
    double sum = sum(given);
    boolean all = !given.isEmpty() && given.size() == workload.topics().size();
    problems.require(
        all ? Math.abs(sum - 1) <= ROUNDING : sum <= 1 + ROUNDING,
        path,
        "the topics' shares add up to " + Human.share(sum) + ", not 100%");
  }

  private static double sum(Collection<Share> shares) {
    return shares.stream().mapToDouble(Share::value).sum();
  }

  private static void topic(Drill drill, String name, Topic topic, Problems problems) {
    String path = "workload.topics." + name;
    Checks.name(path, name, problems);
    MessageChecks.check(path, topic, problems);
    Integer replication =
        topic.replication() != null ? topic.replication() : drill.kafka().replication();
    if (replication != null
        && drill.kafka().sandboxed()
        && !problems.isBroken("kafka")
        && !problems.isBroken("sandbox")) {
      problems.require(
          replication <= drill.sandbox().brokers(),
          topic.replication() != null ? path + ".replication" : "kafka.replication",
          "%d replicas need as many brokers, and sandbox.brokers is %d"
              .formatted(replication, drill.sandbox().brokers()));
    }
    long inSync = ClientChecks.number(topic.config(), "min.insync.replicas").orElse(1);
    problems.require(
        replication == null || inSync <= replication,
        path + ".config.min.insync.replicas",
        "min.insync.replicas is %d, more than the topic's %d replicas"
            .formatted(inSync, replication));
  }

  private static void group(Drill drill, String name, Group group, Problems problems) {
    String path = "groups." + name;
    Checks.name(path, name, problems);
    for (int i = 0; i < group.topics().size(); i++) {
      String topic = group.topics().get(i);
      problems.requireKnown(
          path + ".topics." + i, "topic", topic, drill.workload().topics().keySet());
      problems.require(
          group.topics().indexOf(topic) == i,
          path + ".topics." + i,
          Typed.quote(topic) + " is listed twice");
    }
    problems.require(
        group.maxRate() == null || group.maxRate().value() > 0,
        path + ".max_rate",
        "with a max_rate of 0 the group never catches up; leave it out for no limit");
    Group.External external = group.external();
    if (external != null) {
      problems.require(
          external.pause().isEmpty() == external.resume().isEmpty(),
          path + ".external",
          "pause and resume go together");
    }
  }
}

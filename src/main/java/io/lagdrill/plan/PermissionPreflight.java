package io.lagdrill.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks a cluster whether it would allow the run's topics and groups, without creating any. */
final class PermissionPreflight {
  private PermissionPreflight() {}

  static void check(Drill drill, Admin admin, KafkaLimits kafkaLimits, PlanFindings findings) {
    String id = RunNames.newId();
    RunNames names = RunNames.of(drill, id, id);
    List<NewTopic> topics = new ArrayList<>();
    drill
        .workload()
        .topics()
        .forEach((name, topic) -> {
          int replication = Math.min(kafkaLimits.brokers(), kafkaLimits.replicationOf(drill, name));
          topics.add(
              new NewTopic(names.topic(name), topic.partitions(), (short) replication)
                  .configs(topic.config()));
        });
    Map<String, KafkaFuture<Void>> results =
        admin.createTopics(topics, new CreateTopicsOptions().validateOnly(true)).values();
    String prefix = requireNonNullElse(drill.topicPrefix(), "lagdrill-");
    for (String name : drill.workload().topicNames()) {
      try {
        KafkaAccess.await(
            requireNonNull(results.get(names.topic(name))), "create the topic " + name);
      } catch (UsageException forbidden) {
        findings.refuse(
            "this Kafka user lacks an ACL to create topics; it needs Create, Write, Read and Delete"
                + " on topics that start with %s",
            prefix);
      } catch (DrillException e) {
        if (e.getCause() instanceof TopicExistsException) {
          findings.refuse(
              "the topic %s exists, and a run writes only to topics that it creates; change"
                  + " topic_prefix, or clean the run that left it",
              names.topic(name));
        } else {
          findings.refuse(
              "the brokers would not create the topic %s: %s", name, DrillException.rootCause(e));
        }
      }
    }
    checkCanaryTopics(
        TopicSettings.ofCanaries(drill, names, kafkaLimits.brokers()), admin, findings);
    if (!drill.kafka().sandboxed() && hasOffsetsTopic(admin)) {
      names
          .groups()
          .forEach((name, group) ->
              checkGroupAccess(
                  admin, drill.group(name).isExternal() ? group : "lagdrill-", group, findings));
    }
  }

  private static void checkCanaryTopics(List<NewTopic> topics, Admin admin, PlanFindings findings) {
    try {
      KafkaAccess.await(
          admin.createTopics(topics, new CreateTopicsOptions().validateOnly(true)).all(),
          "create a canary's topic, whose name starts with lagdrill-");
    } catch (UsageException | DrillException refused) {
      findings.refuse("%s", String.valueOf(refused.getMessage()));
    }
  }

  /** Returns whether the offsets topic exists. Without it, a query for a group would create it. */
  private static boolean hasOffsetsTopic(Admin admin) {
    try {
      KafkaAccess.await(
          admin.describeTopics(List.of("__consumer_offsets")).allTopicNames(), "look for groups");
      return true;
    } catch (UsageException | DrillException e) {
      return !(e.getCause() instanceof UnknownTopicOrPartitionException);
    }
  }

  private static void checkGroupAccess(
      Admin admin, String aclName, String id, PlanFindings findings) {
    try {
      KafkaAccess.await(admin.listConsumerGroupOffsets(id).all(), "read the offsets of " + id);
    } catch (UsageException forbidden) {
      findings.refuse(
          "this Kafka user lacks an ACL for groups; it needs %s %s",
          aclName.equals(id)
              ? "Describe on the group"
              : "Read and Delete on groups that start with",
          aclName);
    }
  }
}

package io.lagdrill.plan;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.Topic;
import io.lagdrill.infra.postgres.PostgresLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that the brokers, the database, the groups and the change window suit the drill. */
final class ServerPreflight {

  /**
   * The connections that the probes, the audit and the clean-up need besides those of the sinks.
   */
  private static final int OWN_CONNECTIONS = 4;

  private final Drill drill;
  private final PlanFindings findings;

  ServerPreflight(Drill drill, PlanFindings findings) {
    this.drill = drill;
    this.findings = findings;
  }

  void checkWindow(Instant now, double seconds) {
    ChangeWindow window = drill.window();
    if (window == null) {
      return;
    }
    double secondsLeft = Seconds.of(Duration.between(now, window.to()));
    if (now.isBefore(window.from())) {
      findings.refuse(
          "the window opens at %s, in %s",
          window.from(), HumanFormat.duration(Duration.between(now, window.from())));
    } else if (secondsLeft <= 0) {
      findings.refuse("the window closed at %s", window.to());
    } else if (seconds > secondsLeft) {
      findings.refuse(
          "the drill takes up to %s within its budgets, and the window closes in %s, at %s",
          HumanFormat.seconds(seconds), HumanFormat.seconds(secondsLeft), window.to());
    }
  }

  void checkTopics(KafkaLimits limits, PhaseEstimator estimator) {
    double seconds = estimator.sum(PhaseEstimator.PhaseEstimate::seconds);
    drill
        .workload()
        .topics()
        .forEach((name, topic) -> {
          int replication = limits.replicationOf(drill, name);
          if (replication > limits.brokers()) {
            findings.refuse(
                "a replication factor of %d needs that many brokers, and the cluster has %d",
                replication, limits.brokers());
          }
          int largest = drill.workload().largestBytes(name);
          long accepted = numericConfig(topic, "max.message.bytes").orElse(limits.largestMessage());
          if (largest + RecordOverhead.IN_OWN_BATCH > accepted) {
            findings.refuse(
                "%s has messages of %s, and the brokers accept %s; set its config"
                    + " max.message.bytes to %d or more",
                name,
                HumanFormat.bytes(largest),
                HumanFormat.exact(accepted) + " bytes",
                largest + RecordOverhead.IN_OWN_BATCH);
          }
          numericConfig(topic, "min.insync.replicas")
              .filter(inSync -> inSync > replication)
              .ifPresent(inSync ->
                  findings.refuse(
                      "%s has %d replicas, and its min.insync.replicas is %d",
                      name, replication, inSync));
          numericConfig(topic, "retention.ms")
              .filter(millis -> millis / 1000.0 < seconds)
              .ifPresent(millis ->
                  findings.warn(
                      "%s keeps messages for %s, and the drill takes about %s; what expires"
                          + " unread counts as lost",
                      name, HumanFormat.seconds(millis / 1000.0), HumanFormat.seconds(seconds)));
          double partitionBytes =
              estimator.messagesOf(name)
                  * drill.workload().sizesOf(name).meanBytes()
                  / topic.partitions();
          numericConfig(topic, "retention.bytes")
              .filter(bytes -> bytes < partitionBytes)
              .ifPresent(bytes ->
                  findings.warn(
                      "%s keeps %s a partition, and each gets %s before compression; what"
                          + " is deleted unread counts as lost",
                      name, HumanFormat.bytes((double) bytes), HumanFormat.bytes(partitionBytes)));
        });
  }

  private static Optional<Long> numericConfig(Topic topic, String name) {
    return Optional.ofNullable(topic.config().get(name))
        .map(String::strip)
        .filter(value -> value.matches("\\d{1,18}"))
        .map(Long::valueOf);
  }

  void checkGroups() {
    boolean steps =
        drill.phases().stream()
            .anyMatch(
                phase -> phase instanceof Phase.Recovery recovery && !recovery.steps().isEmpty());
    boolean throttles = drill.hasGuard(Guard.Action.THROTTLE_DRAIN);
    drill
        .groups()
        .forEach((name, group) -> {
          int partitions = drill.partitionsOf(name);
          if (!group.isExternal() && group.consumers() > partitions) {
            findings.warn(
                "%s has %d consumers for %d partitions, so %d will be idle",
                name, group.consumers(), partitions, group.consumers() - partitions);
          }
          if (group.isExternal() && (steps || throttles)) {
            findings.warn(
                "%s is external, so %s cannot slow it",
                name,
                steps && throttles
                    ? "steps and throttle_drain"
                    : steps ? "steps" : "throttle_drain");
          }
        });
  }

  int connections() {
    int pools =
        drill.groups().values().stream()
            .filter(Group::writesToDatabase)
            .mapToInt(group -> requireNonNullElse(group.sink().pool(), group.consumers()))
            .sum();
    return pools
        + OWN_CONNECTIONS
        + drill.canaries().values().stream()
            .filter(canary -> canary.sql() != null)
            .mapToInt(Canary::connections)
            .sum()
        + (int)
            drill.metrics().signals().values().stream()
                .filter(signal -> signal.sql() != null)
                .count();
  }

  void checkDatabase(PostgresLimits limits) {
    if (limits.readOnly()) {
      findings.refuse("the database is read-only; point postgres.url at the primary");
    } else if (!limits.mayCreate()) {
      findings.refuse(
          "this Postgres user may not create the run's schema; it needs CREATE on the database");
    }
    if (connections() > limits.freeConnections() && !limits.pooled()) {
      findings.refuse(
          "the drill needs %d connections to Postgres, and max_connections or this user's limit"
              + " leaves %d; lower sink.pool",
          connections(), limits.freeConnections());
    }
  }

  void checkEnvironment(KafkaLimits kafka, @Nullable PostgresLimits postgres) {
    RigWeakness.Facts environment =
        new RigWeakness.Facts(
            kafka.brokers(),
            drill.workload().topicNames().stream()
                .mapToInt(topic -> kafka.replicationOf(drill, topic))
                .min()
                .orElseThrow(),
            drill.workload(),
            postgres == null || postgres.durable(),
            drill.kafka().sandboxed() || (drill.postgres().sandboxed() && drill.usesDatabase()));
    if (!environment.weaknesses().isEmpty()) {
      findings.warn(
          "figures from this environment will not carry over to production: it has %s",
          environment.describe());
    }
  }
}

package io.lagdrill.plan;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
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

/** Whether the servers, the groups and the window suit the drill. */
final class ServerPreflight {

  /** The probes, the audit and the clean-up connect too. */
  private static final int OWN_CONNECTIONS = 4;

  private final Drill drill;
  private final PlanFindings findings;

  ServerPreflight(Drill drill, PlanFindings findings) {
    this.drill = drill;
    this.findings = findings;
  }

  void window(Instant now, double seconds) {
    ChangeWindow window = drill.window();
    if (window == null) {
      return;
    }
    double left = Seconds.of(Duration.between(now, window.to()));
    if (now.isBefore(window.from())) {
      findings.refuse(
          "the window opens at %s, in %s",
          window.from(), HumanFormat.duration(Duration.between(now, window.from())));
    } else if (left <= 0) {
      findings.refuse("the window closed at %s", window.to());
    } else if (seconds > left) {
      findings.refuse(
          "the drill takes up to %s within its budgets, and the window closes in %s, at %s",
          HumanFormat.seconds(seconds), HumanFormat.seconds(left), window.to());
    }
  }

  void topics(KafkaLimits facts, PhaseEstimator estimator) {
    double seconds = estimator.sum(PhaseEstimator.PhaseEstimate::seconds);
    drill
        .workload()
        .topics()
        .forEach(
            (name, topic) -> {
              int replication = facts.replicationOf(drill, name);
              if (replication > facts.brokers()) {
                findings.refuse(
                    "a replication of %d needs as many brokers, and the cluster has %d",
                    replication, facts.brokers());
              }
              int largest = drill.workload().largestBytes(name);
              long accepted = limit(topic, "max.message.bytes").orElse(facts.largestMessage());
              if (largest + RecordOverhead.IN_OWN_BATCH > accepted) {
                findings.refuse(
                    "%s has messages of %s, and the brokers accept %s; set its config"
                        + " max.message.bytes to %d or more",
                    name,
                    HumanFormat.bytes(largest),
                    HumanFormat.exact(accepted) + " bytes",
                    largest + RecordOverhead.IN_OWN_BATCH);
              }
              limit(topic, "min.insync.replicas")
                  .filter(inSync -> inSync > replication)
                  .ifPresent(
                      inSync ->
                          findings.refuse(
                              "%s has %d replicas, and its min.insync.replicas is %d",
                              name, replication, inSync));
              limit(topic, "retention.ms")
                  .filter(millis -> millis / 1000.0 < seconds)
                  .ifPresent(
                      millis ->
                          findings.warn(
                              "%s keeps messages for %s, and the drill takes about %s; what expires"
                                  + " unread counts as lost",
                              name,
                              HumanFormat.seconds(millis / 1000.0),
                              HumanFormat.seconds(seconds)));
              double partition =
                  estimator.messagesOf(name)
                      * drill.workload().sizesOf(name).meanBytes()
                      / topic.partitions();
              limit(topic, "retention.bytes")
                  .filter(bytes -> bytes < partition)
                  .ifPresent(
                      bytes ->
                          findings.warn(
                              "%s keeps %s a partition, and each gets %s before compression; what"
                                  + " is deleted unread counts as lost",
                              name,
                              HumanFormat.bytes((double) bytes),
                              HumanFormat.bytes(partition)));
            });
  }

  private static Optional<Long> limit(Topic topic, String name) {
    return Optional.ofNullable(topic.config().get(name))
        .map(String::strip)
        .filter(value -> value.matches("\\d{1,18}"))
        .map(Long::valueOf);
  }

  void groups() {
    boolean steps =
        drill.phases().stream()
            .anyMatch(
                phase -> phase instanceof Phase.Recovery recovery && !recovery.steps().isEmpty());
    boolean throttles = drill.hasGuard(Guard.Action.THROTTLE_DRAIN);
    drill
        .groups()
        .forEach(
            (name, group) -> {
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
        + (int)
            drill.metrics().signals().values().stream().filter(own -> own.sql() != null).count();
  }

  void database(PostgresLimits facts) {
    if (facts.readOnly()) {
      findings.refuse("the database is read-only; point postgres.url at the primary");
    } else if (!facts.mayCreate()) {
      findings.refuse(
          "this Postgres user may not create the run's schema; it needs CREATE on the database");
    }
    if (connections() > facts.freeConnections() && !facts.pooled()) {
      findings.refuse(
          "the drill needs %d connections to Postgres, and max_connections or this user's limit"
              + " leaves %d; lower sink.pool",
          connections(), facts.freeConnections());
    }
  }

  void rig(KafkaLimits kafka, @Nullable PostgresLimits postgres) {
    EnvironmentWeakness.Facts environment =
        new EnvironmentWeakness.Facts(
            kafka.brokers(),
            drill.workload().topicNames().stream()
                .mapToInt(topic -> kafka.replicationOf(drill, topic))
                .min()
                .orElseThrow(),
            drill.workload(),
            postgres == null || postgres.durable(),
            drill.kafka().sandboxed()
                || (drill.postgres().sandboxed() && drill.writesToDatabase()));
    if (!environment.weaknesses().isEmpty()) {
      findings.warn(
          "this is a weak rig, so its figures will not carry over to production: it has %s",
          environment.describe());
    }
  }
}

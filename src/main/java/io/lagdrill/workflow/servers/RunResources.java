package io.lagdrill.workflow.servers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.SinkSchema;
import io.lagdrill.journal.StoredRun;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * What one run has on the servers now. Only this deletes anything, and it knows an object for the
 * run's by the id in its name or, for a topic with a `topic_prefix`, by the id Kafka gave it.
 *
 * @param topics Kafka's id of each, by name
 * @param unproved topics with the name of one of the run's, which it may not have created
 */
public record RunResources(
    String run,
    Map<String, Uuid> topics,
    List<String> groups,
    List<String> schemas,
    List<String> unproved) {

  public static RunResources of(Servers servers, StoredRun record) {
    RunNames names = record.header().names();
    try (Admin admin = servers.kafka().admin()) {
      return of(
          names.drain(),
          names.backlog().equals(names.drain()) ? names.topics().values() : List.of(),
          record.topicIds(),
          TopicIds.list(admin),
          new LiveRuns(admin).groups(),
          schemas(servers));
    }
  }

  /** Of every run that is not live, here or with another cluster and this database. */
  public static List<RunResources> stale(Servers servers) {
    try (Admin admin = servers.kafka().admin()) {
      LiveRuns runs = new LiveRuns(admin);
      TopicIds topics = TopicIds.list(admin);
      List<String> groups = runs.groups();
      List<String> schemas = schemas(servers);
      Set<String> live = runs.active();
      live.addAll(withSessions(servers.postgres()));
      live.addAll(runs.readBy(live));
      return Stream.of(topics.byName().keySet(), groups, schemas)
          .flatMap(Collection::stream)
          .flatMap(name -> RunNames.runOf(name).stream())
          .filter(run -> !live.contains(run))
          .distinct()
          .sorted()
          .map(run -> of(run, List.of(), Map.of(), topics, groups, schemas))
          .toList();
    }
  }

  /** Whether a session of a name is at work, as one that a dead machine has left behind is not. */
  static boolean isActive(PostgresAccess postgres, String application) {
    return query(
            postgres,
            "SELECT application_name FROM pg_stat_activity WHERE state_change IS NULL OR state ="
                + " 'active' OR state_change > now() - interval '5 seconds'")
        .contains(application);
  }

  /** The runs that are connected to a database. */
  static Set<String> withSessions(@Nullable PostgresAccess postgres) {
    return query(postgres, "SELECT DISTINCT application_name FROM pg_stat_activity").stream()
        .flatMap(name -> RunNames.runOf(name).stream())
        .collect(toSet());
  }

  /**
   * Picks a run's own from all that is on the servers.
   *
   * @param topicNames those that the run set out to create
   * @param createdIds Kafka's ids of those that it did create, by name
   */
  static RunResources of(
      String run,
      Collection<String> topicNames,
      Map<String, String> createdIds,
      TopicIds topics,
      List<String> groups,
      List<String> schemas) {
    Predicate<String> named = name -> RunNames.runOf(name).filter(run::equals).isPresent();
    Map<String, Uuid> own = new TreeMap<>(topics.byName());
    own.keySet().removeIf(name -> !named.test(name) && !topics.proves(name, createdIds.get(name)));
    return new RunResources(
        run,
        own,
        groups.stream().filter(named).sorted().toList(),
        schemas.stream().filter(named).toList(),
        topicNames.stream()
            .filter(name -> topics.byName().containsKey(name) && !own.containsKey(name))
            .toList());
  }

  private static List<String> schemas(Servers servers) {
    return query(
        servers.postgres(), "SELECT nspname FROM pg_namespace WHERE nspname ~ '^lagdrill_\\w+$'");
  }

  private static List<String> query(@Nullable PostgresAccess postgres, String sql) {
    if (postgres == null) {
      return List.of();
    }
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(requireNonNullElse(rows.getString(1), ""));
      }
      return values;
    } catch (SQLException e) {
      throw new DrillException("cannot look for what runs left in Postgres", e);
    }
  }

  /** Such as "3 topics, 2 groups and 1 schema". */
  public String describe() {
    return "%s, %s and %s%s"
        .formatted(
            counted(topics.size(), "topic"),
            counted(groups.size(), "group"),
            counted(schemas.size(), "schema"),
            unproved.isEmpty()
                ? ""
                : " (but not "
                    + String.join(", ", unproved)
                    + ": no topic id proves that this run created it)");
  }

  private static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /**
   * Removes nothing at all if something outside one of the run's schemas depends on that schema.
   */
  public void remove(Servers servers) {
    eachSchema(servers, SinkSchema::requireNoDependents);
    try (Admin admin = servers.kafka().admin()) {
      deleteGroups(admin, groups);
      List<Uuid> ids = topics.values().stream().filter(TopicIds::isReal).toList();
      List<String> withoutId =
          topics.entrySet().stream()
              .filter(topic -> !TopicIds.isReal(topic.getValue()))
              .map(Map.Entry::getKey)
              .toList();
      Stream.concat(
              admin.deleteTopics(TopicCollection.ofTopicIds(ids)).topicIdValues().values().stream(),
              admin.deleteTopics(withoutId).topicNameValues().values().stream())
          .forEach(deleted -> unlessGone(deleted, "delete the topics of run " + run));
    }
    eachSchema(servers, SinkSchema::drop);
  }

  static void deleteGroups(Admin admin, List<String> groups) {
    StaleMemberEvictor.evict(admin, groups);
    admin
        .deleteConsumerGroups(groups)
        .deletedGroups()
        .forEach((id, deleted) -> unlessGone(deleted, "delete the group " + id));
  }

  private interface SchemaStep {
    void on(Connection connection, String schema) throws SQLException;
  }

  private void eachSchema(Servers servers, SchemaStep step) {
    for (String schema : schemas) {
      try (Connection connection = requireNonNull(servers.postgres()).connect()) {
        step.on(connection, schema);
      } catch (SQLException e) {
        throw new DrillException("cannot drop the schema " + schema, e);
      }
    }
  }

  private static void unlessGone(KafkaFuture<Void> deletion, String what) {
    Throwable error =
        deletion.toCompletionStage().handle((done, failed) -> failed).toCompletableFuture().join();
    if (!(error instanceof GroupIdNotFoundException
        || error instanceof UnknownTopicIdException
        || error instanceof UnknownTopicOrPartitionException)) {
      KafkaAccess.await(deletion, what);
    }
  }
}

package io.lagdrill.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drain.SinkSchema;
import io.lagdrill.error.Failure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicIdException;

/**
 * What one run has on the servers now. Only this deletes anything, and it knows an object for the
 * run's by the id in its name or, for a topic with a `topic_prefix`, by the id Kafka gave it.
 *
 * @param topics Kafka's id of each, by name
 */
public record Leftovers(
    String run, Map<String, Uuid> topics, List<String> groups, List<String> schemas) {

  /** Of one run, which created the topics with these ids. */
  static Leftovers of(Servers servers, String run, Collection<String> topicIds) {
    try (Admin admin = servers.kafka().admin()) {
      return of(run, topics(admin), topicIds, Presence.groups(admin), schemas(servers));
    }
  }

  /** Of every run that is not live, here or with another cluster and this database. */
  public static List<Leftovers> stale(Servers servers) {
    try (Admin admin = servers.kafka().admin()) {
      Map<String, Uuid> topics = topics(admin);
      List<String> groups = Presence.groups(admin);
      List<String> schemas = schemas(servers);
      Set<String> live = Presence.live(admin);
      query(servers, "SELECT DISTINCT application_name FROM pg_stat_activity")
          .forEach(name -> RunNames.runOf(name).ifPresent(live::add));
      live.addAll(
          lenders(
              admin,
              groups.stream()
                  .filter(id -> RunNames.runOf(id).filter(live::contains).isPresent())
                  .toList()));
      return Stream.of(topics.keySet(), groups, schemas)
          .flatMap(Collection::stream)
          .flatMap(name -> RunNames.runOf(name).stream())
          .filter(run -> !live.contains(run))
          .distinct()
          .sorted()
          .map(run -> of(run, topics, List.of(), groups, schemas))
          .toList();
    }
  }

  /** The runs whose backlog these groups are draining. */
  private static Set<String> lenders(Admin admin, List<String> groups) {
    Set<String> runs = new HashSet<>();
    for (KafkaFuture<ConsumerGroupDescription> described :
        admin.describeConsumerGroups(groups).describedGroups().values()) {
      described
          .toCompletionStage()
          .thenApply(ConsumerGroupDescription::members)
          .exceptionally(gone -> List.of())
          .toCompletableFuture()
          .join()
          .stream()
          .flatMap(
              member ->
                  member.assignment().topicPartitions().stream()
                      .flatMap(partition -> RunNames.runOf(partition.topic()).stream()))
          .forEach(runs::add);
    }
    return runs;
  }

  private static Leftovers of(
      String run,
      Map<String, Uuid> topics,
      Collection<String> topicIds,
      List<String> groups,
      List<String> schemas) {
    Predicate<String> named = name -> RunNames.runOf(name).filter(run::equals).isPresent();
    Map<String, Uuid> own = new TreeMap<>(topics);
    own.entrySet()
        .removeIf(
            topic ->
                !named.test(topic.getKey()) && !topicIds.contains(topic.getValue().toString()));
    return new Leftovers(
        run,
        own,
        groups.stream().filter(named).sorted().toList(),
        schemas.stream().filter(named).toList());
  }

  static Map<String, Uuid> topics(Admin admin) {
    return KafkaAccess.await(admin.listTopics().listings(), "list the topics").stream()
        .collect(toMap(TopicListing::name, TopicListing::topicId));
  }

  private static List<String> schemas(Servers servers) {
    return query(servers, "SELECT nspname FROM pg_namespace WHERE nspname ~ '^lagdrill_\\w+$'");
  }

  private static List<String> query(Servers servers, String sql) {
    PostgresAccess postgres = servers.postgres();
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
      throw new Failure("cannot look for what runs left in Postgres", e);
    }
  }

  /** Such as "3 topics, 2 groups and 1 schema". */
  public String describe() {
    return "%s, %s and %s"
        .formatted(
            counted(topics.size(), "topic"),
            counted(groups.size(), "group"),
            counted(schemas.size(), "schema"));
  }

  private static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  public void remove(Servers servers) {
    try (Admin admin = servers.kafka().admin()) {
      Ghosts.evict(admin, groups);
      admin
          .deleteConsumerGroups(groups)
          .deletedGroups()
          .forEach((id, deleted) -> unlessGone(deleted, "delete the group " + id));
      admin
          .deleteTopics(TopicCollection.ofTopicIds(topics.values()))
          .topicIdValues()
          .values()
          .forEach(deleted -> unlessGone(deleted, "delete the topics of run " + run));
    }
    for (String schema : schemas) {
      try (Connection connection = requireNonNull(servers.postgres()).connect()) {
        SinkSchema.drop(connection, schema);
      } catch (SQLException e) {
        throw new Failure("cannot drop the schema " + schema, e);
      }
    }
  }

  private static void unlessGone(KafkaFuture<Void> deletion, String what) {
    Throwable error =
        deletion.toCompletionStage().handle((done, failed) -> failed).toCompletableFuture().join();
    if (!(error instanceof GroupIdNotFoundException || error instanceof UnknownTopicIdException)) {
      KafkaAccess.await(deletion, what);
    }
  }
}

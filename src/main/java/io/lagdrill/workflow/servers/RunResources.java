package io.lagdrill.workflow.servers;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.infra.postgres.RunSchemasAndSessions;
import io.lagdrill.journal.StoredRun;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

/**
 * The topics, groups and schemas that one run has on the servers now. Only this class deletes them.
 * It recognises an object by the run's id in its name or, for a topic with a `topic_prefix`, by the
 * id that Kafka gave the topic.
 *
 * @param topics Kafka's id of each topic, by name
 * @param unproved topics that have the name of one of the run's, but that it may not have created
 */
public record RunResources(
    String run,
    Map<String, Uuid> topics,
    List<String> groups,
    List<String> schemas,
    List<String> unproved) {

  public static RunResources of(Servers servers, StoredRun stored) {
    RunNames names = stored.header().names();
    try (Admin admin = servers.kafka().admin()) {
      return of(
          names.drain(),
          names.ownsTopics() ? names.topics().values() : List.of(),
          stored.topicIds(),
          TopicIds.list(admin),
          new LiveRuns(admin).groups(),
          schemas(servers));
    }
  }

  /**
   * Finds the resources of every run that is not live. A run on another cluster counts as live if
   * it is connected to this database.
   */
  public static List<RunResources> stale(Servers servers) {
    try (Admin admin = servers.kafka().admin()) {
      LiveRuns runs = new LiveRuns(admin);
      TopicIds topics = TopicIds.list(admin);
      List<String> groups = runs.groups();
      List<String> schemas = schemas(servers);
      Set<String> live = runs.active();
      database(servers).map(RunSchemasAndSessions::connectedRuns).ifPresent(live::addAll);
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

  /**
   * Picks a run's own resources from all that are on the servers.
   *
   * @param topicNames the topics that the run set out to create
   * @param createdIds Kafka's ids of the topics that it did create, by name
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
    own.keySet()
        .removeIf(name -> !named.test(name) && !topics.isSameTopic(name, createdIds.get(name)));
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
    return database(servers).map(RunSchemasAndSessions::schemas).orElse(List.of());
  }

  private static Optional<RunSchemasAndSessions> database(Servers servers) {
    return Optional.ofNullable(servers.postgres()).map(RunSchemasAndSessions::new);
  }

  /** Returns a text such as "3 topics, 2 groups and 1 schema". */
  public String describe() {
    return "%s, %s and %s%s"
        .formatted(
            HumanFormat.countOf(topics.size(), "topic"),
            HumanFormat.countOf(groups.size(), "group"),
            HumanFormat.countOf(schemas.size(), "schema"),
            unproved.isEmpty()
                ? ""
                : " (but not "
                    + String.join(", ", unproved)
                    + ": no topic id proves that this run created it)");
  }

  /**
   * Deletes the resources. If anything outside one of the schemas depends on it, nothing is
   * deleted.
   */
  public void remove(Servers servers) {
    schemas.forEach(schema -> database(servers).orElseThrow().requireDroppable(schema));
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
    schemas.forEach(schema -> database(servers).orElseThrow().drop(schema));
  }

  static void deleteGroups(Admin admin, List<String> groups) {
    StaleMemberEvictor.evict(admin, groups);
    admin
        .deleteConsumerGroups(groups)
        .deletedGroups()
        .forEach((id, deleted) -> unlessGone(deleted, "delete the group " + id));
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

package io.lagdrill.infra.kafka;

import static java.util.stream.Collectors.toMap;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The topics of a cluster with the ids that Kafka gave them. Some services give every topic id 0.
 */
public record TopicIds(Map<String, Uuid> byName) {

  public static TopicIds list(Admin admin) {
    return of(KafkaAccess.await(admin.listTopics().listings(), "list the topics"));
  }

  public static TopicIds of(Collection<TopicListing> listings) {
    return new TopicIds(
        listings.stream().collect(toMap(TopicListing::name, TopicListing::topicId)));
  }

  /** Returns whether an id identifies a topic, which the zero id does not. */
  public static boolean isReal(Uuid id) {
    return !id.equals(Uuid.ZERO_UUID);
  }

  /**
   * Returns whether the topic with this name is certainly the one that was created with this id.
   */
  public boolean isSameTopic(String name, @Nullable String recordedId) {
    Uuid id = byName.get(name);
    return id != null && isReal(id) && id.toString().equals(recordedId);
  }

  /**
   * Describes the first of a run's topics that has been deleted, if any has.
   *
   * @param recordedIds the ids that the run recorded, by topic name; some may be missing
   */
  public Optional<String> describeDeleted(
      Collection<String> names, Map<String, String> recordedIds) {
    for (String name : names) {
      String recorded = recordedIds.get(name);
      if (!byName.containsKey(name)) {
        return Optional.of("the topic " + name + " has been deleted, or is not on this cluster");
      }
      if (recorded != null && isReal(Uuid.fromString(recorded)) && !isSameTopic(name, recorded)) {
        return Optional.of(
            "the topic " + name + " has been deleted, and another has taken its name");
      }
    }
    return Optional.empty();
  }
}

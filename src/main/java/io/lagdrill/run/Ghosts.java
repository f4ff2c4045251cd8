package io.lagdrill.run;

import java.util.Collection;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;

/** The consumers of a killed run, which the brokers keep in their groups until they time out. */
final class Ghosts {
  private Ghosts() {}

  /** Empties groups of the run's own. A group that is empty or gone already says so, harmlessly. */
  static void evict(Admin admin, Collection<String> groups) {
    for (String group : groups) {
      admin
          .removeMembersFromConsumerGroup(group, new RemoveMembersFromConsumerGroupOptions())
          .all()
          .toCompletionStage()
          .handle((done, nobody) -> true)
          .toCompletableFuture()
          .join();
    }
  }
}

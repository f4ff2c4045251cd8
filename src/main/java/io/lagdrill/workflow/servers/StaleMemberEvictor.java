package io.lagdrill.workflow.servers;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.postgres.PostgresSessions;
import java.sql.SQLException;
import java.util.Collection;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;

/**
 * Removes the consumers and database sessions of a dead process, which the servers would keep until
 * they time out.
 */
public final class StaleMemberEvictor {
  private StaleMemberEvictor() {}

  /**
   * Ends the Postgres sessions that a machine left when it dropped off the network, and so frees
   * their locks.
   */
  public static void endSessions(Servers servers, RunNames names) {
    for (String group : names.tables().keySet()) {
      try {
        PostgresSessions.terminateAll(
            requireNonNull(servers.postgres()), names.sinkApplicationName(group));
      } catch (SQLException e) {
        throw new UsageException(
            "cannot end the run's earlier sessions in Postgres: " + DrillException.rootCause(e), e);
      }
    }
  }

  /** Empties the groups whose consumers lagdrill runs. An external group is never touched. */
  public static void evictOwnGroups(Admin admin, Drill drill, RunNames names) {
    evict(
        admin,
        names.groups().keySet().stream()
            .filter(group -> !drill.group(group).isExternal())
            .map(names::group)
            .toList());
  }

  /**
   * Empties groups. Kafka answers with an error for one that is empty or gone, which is ignored.
   */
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

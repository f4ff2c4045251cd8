package io.lagdrill.workflow.servers;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.postgres.PostgresSessions;
import java.sql.SQLException;
import java.util.Collection;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;

/** The consumers of a killed run, which the brokers keep in their groups until they time out. */
public final class StaleMemberEvictor {
  private StaleMemberEvictor() {}

  /** Ends the sessions, and so the locks, that a machine which dropped off the network has left. */
  public static void disconnect(Servers servers, RunNames names) {
    for (String group : names.tables().keySet()) {
      try {
        PostgresSessions.endAll(requireNonNull(servers.postgres()), names.application(group));
      } catch (SQLException e) {
        throw new UsageException(
            "cannot end the run's earlier sessions in Postgres: " + DrillException.rootCause(e), e);
      }
    }
  }

  /** Empties groups of the run's own. A group that is empty or gone already says so, harmlessly. */
  public static void evict(Admin admin, Collection<String> groups) {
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

package io.lagdrill.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.clients.Sessions;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import java.sql.SQLException;
import java.util.Collection;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;

/** The consumers of a killed run, which the brokers keep in their groups until they time out. */
final class Ghosts {
  private Ghosts() {}

  /** Ends the sessions, and so the locks, that a machine which dropped off the network has left. */
  static void disconnect(Servers servers, RunNames names) {
    for (String group : names.tables().keySet()) {
      try {
        Sessions.endAll(requireNonNull(servers.postgres()), names.application(group));
      } catch (SQLException e) {
        throw new Refusal(
            "cannot end the run's earlier sessions in Postgres: " + Failure.rootCause(e), e);
      }
    }
  }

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

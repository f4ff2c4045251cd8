package io.lagdrill.workflow.servers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.runtime.fleet.RemoteExecutor;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Asks a cluster which runs are live. If the cluster does not answer, that is an error, and never
 * means "not live".
 */
public record LiveRuns(Admin admin) {

  /** Lists the consumer groups of all runs. */
  List<String> groups() {
    return KafkaAccess.await(admin.listGroups().all(), "list the consumer groups").stream()
        .map(GroupListing::groupId)
        .filter(id -> RunNames.runOf(id).isPresent())
        .toList();
  }

  /** Returns the runs that hold a {@link ClusterLease}. */
  public NavigableSet<String> leaseHolders() {
    return withMembers(groups(), ClusterLease.SUFFIX);
  }

  /** Returns the runs other than one that hold a lease. */
  NavigableSet<String> leaseHoldersExcept(String run) {
    NavigableSet<String> others = leaseHolders();
    others.remove(run);
    return others;
  }

  /** Returns the runs that hold a lease, or whose workers are coordinated through this cluster. */
  Set<String> active() {
    List<String> groups = groups();
    Set<String> runs = withMembers(groups, ClusterLease.SUFFIX);
    runs.addAll(withMembers(groups, RemoteExecutor.GROUP_SUFFIX));
    return runs;
  }

  /** Returns the client ids that hold a run's lease. */
  List<String> clientsHoldingLease(String run) {
    return members(ClusterLease.group(run)).stream().map(MemberDescription::clientId).toList();
  }

  /** Returns the runs whose topics are being read by the consumers of the given runs. */
  Set<String> readBy(Set<String> runs) {
    return groups().stream()
        .filter(id -> RunNames.runOf(id).filter(runs::contains).isPresent())
        .flatMap(id -> members(id).stream())
        .flatMap(member -> member.assignment().topicPartitions().stream())
        .flatMap(partition -> RunNames.runOf(partition.topic()).stream())
        .collect(toSet());
  }

  private NavigableSet<String> withMembers(List<String> groups, String suffix) {
    NavigableSet<String> runs = new TreeSet<>();
    for (String id : groups) {
      if (id.endsWith(suffix) && !members(id).isEmpty()) {
        RunNames.runOf(id).ifPresent(runs::add);
      }
    }
    return runs;
  }

  private Collection<MemberDescription> members(String group) {
    try {
      return KafkaAccess.await(
              requireNonNull(
                  admin.describeConsumerGroups(List.of(group)).describedGroups().get(group)),
              "find out whether the group " + group + " is in use")
          .members();
    } catch (DrillException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return List.of();
      }
      throw e;
    }
  }
}

package io.lagdrill.workflow.servers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.infra.kafka.InternalClients;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Shows a cluster that a run is live, by being the one member of a consumer group that reads
 * nothing. The brokers notice within seconds when the run's process dies.
 */
public final class ClusterLease implements AutoCloseable {
  /** This ends the name of the lease's group. The name of a drill's own group can never end so. */
  static final String SUFFIX = "-_live";

  /** The brokers keep a run's member for this long after its process has died. */
  static final Duration SESSION_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(30);

  private final CompletableFuture<Boolean> joined = new CompletableFuture<>();
  private final Thread thread;
  private volatile boolean closed;

  private volatile @Nullable String failure;

  /**
   * Takes the lease, and refuses if another run is live. If two runs start together, exactly one
   * continues. A run that is refused leaves no group behind.
   *
   * @param holder identifies the run directory, so that a copy can tell that it is not the original
   */
  public static ClusterLease claim(KafkaAccess kafka, String run, String holder) {
    try (Admin admin = kafka.admin()) {
      LiveRuns live = new LiveRuns(admin);
      requireNone(live.leaseHoldersExcept(run));
      ClusterLease lease = new ClusterLease(kafka, run, holder);
      try {
        lease.awaitJoined();
        // If several runs see each other, all but the one with the lowest id leave at once.
        long deadline = System.nanoTime() + SESSION_TIMEOUT.toNanos();
        NavigableSet<String> others = live.leaseHoldersExcept(run);
        while (!others.isEmpty() && others.lower(run) == null && deadline - System.nanoTime() > 0) {
          LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
          others = live.leaseHoldersExcept(run);
        }
        requireNone(others);
        return lease;
      } catch (RuntimeException e) {
        lease.close();
        try {
          RunResources.deleteGroups(admin, List.of(group(run)));
        } catch (DrillException | UsageException also) {
          e.addSuppressed(also);
        }
        throw e;
      }
    }
  }

  private static void requireNone(Set<String> others) {
    if (!others.isEmpty()) {
      throw new UsageException(
          "another drill is live on this cluster: run "
              + String.join(", ", others)
              + ". Two would spoil each other's figures; wait for it to end. One that was killed"
              + " is noticed within 10s.");
    }
  }

  private ClusterLease(KafkaAccess kafka, String run, String holder) {
    thread =
        new Thread(
            () ->
                pollUntilClosed(
                    InternalClients.leaseMember(kafka, group(run), holder, SESSION_TIMEOUT)),
            "cluster lease");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((dead, error) -> {
      failure =
          "the run can no longer show the cluster that it is live: "
              + DrillException.rootCause(error);
      joined.completeExceptionally(error);
    });
    thread.start();
  }

  static String group(String run) {
    return "lagdrill-" + run + SUFFIX;
  }

  /**
   * Returns why the lease is lost, if it is. Other runs and `clean` would then take this run for
   * dead.
   */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  private void pollUntilClosed(KafkaConsumer<byte[], byte[]> consumer) {
    try {
      consumer.subscribe(Pattern.compile("(?!)"));
      while (!closed) {
        consumer.poll(Duration.ofMillis(100));
        if (consumer.groupMetadata().generationId() > 0) {
          joined.complete(true);
        }
      }
    } finally {
      consumer.close(
          CloseOptions.timeout(Duration.ofSeconds(2))
              .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }
  }

  private void awaitJoined() {
    try {
      if (!joined.completeOnTimeout(false, JOIN_TIMEOUT.toMillis(), MILLISECONDS).join()) {
        throw new UsageException(
            "Kafka let no consumer join a group within " + HumanFormat.duration(JOIN_TIMEOUT));
      }
    } catch (CompletionException e) {
      throw new UsageException(
          "cannot join a consumer group whose name begins with lagdrill-: "
              + DrillException.rootCause(e),
          e);
    }
  }

  @Override
  public void close() {
    closed = true;
    try {
      thread.join(3000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

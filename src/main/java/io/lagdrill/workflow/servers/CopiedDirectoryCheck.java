package io.lagdrill.workflow.servers;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.RunSchemasAndSessions;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;

/**
 * Keeps a copy of a run directory from acting on a run that is live from another directory. The
 * directory's own lock cannot do that, because it does not travel with a copy.
 */
public record CopiedDirectoryCheck(RunDirectory directory, StoredRun stored, Drill drill) {
  /**
   * A dead process's member is gone after its session timeout, and the brokers take a moment more.
   */
  private static final Duration DEAD_PROCESS_TIMEOUT = ClusterLease.SESSION_TIMEOUT.plusSeconds(4);

  /** Returns whether this is the directory that the run last drilled from. */
  public boolean isOriginal() {
    return RunLocation.of(directory).equals(stored.location());
  }

  /**
   * Returns why this directory may not act on the run, if it may not. Throws if the servers cannot
   * say.
   */
  public Optional<String> objection() {
    return heldOnThisMachine()
        .or(this::presentOnTheCluster)
        .or(this::connectedToTheDatabase)
        .map(where ->
            "run %s is live %s, so nothing was done with %s. Wait for it, or stop it with `lagdrill ctl` on its own directory."
                .formatted(stored.header().run(), where, directory.path()));
  }

  private Optional<String> heldOnThisMachine() {
    RunLocation location = stored.location();
    if (location == null || isOriginal()) {
      return Optional.empty();
    }
    RunDirectory original = new RunDirectory(Path.of(location.path()));
    if (!original.hasBegun()
        || !RunLocation.of(original).equals(location)
        || !original.read().header().run().equals(stored.header().run())) {
      return Optional.empty();
    }
    Optional<RunLock> free = RunLock.tryTake(original);
    free.ifPresent(RunLock::close);
    return free.isPresent() ? Optional.empty() : Optional.of("in " + location.path());
  }

  private Optional<String> presentOnTheCluster() {
    String bootstrap = drill.kafka().bootstrap();
    if (bootstrap == null) {
      return Optional.empty();
    }
    KafkaAccess kafka = KafkaAccess.of(drill.kafka(), bootstrap);
    kafka.check();
    try (Admin admin = kafka.admin()) {
      return ifStillSeen(() -> usageOnCluster(new LiveRuns(admin)));
    }
  }

  /** Returns a sign of life only if it lasts longer than the traces of a dead process do. */
  private static Optional<String> ifStillSeen(Supplier<Optional<String>> sign) {
    long deadline = System.nanoTime() + DEAD_PROCESS_TIMEOUT.toNanos();
    Optional<String> seen = sign.get();
    while (seen.isPresent() && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
      seen = sign.get();
    }
    return seen;
  }

  /**
   * A member that this directory's own process left behind is dead, because this process holds the
   * lock.
   */
  private Optional<String> usageOnCluster(LiveRuns live) {
    String run = stored.header().run();
    String own = RunLocation.of(directory).clientId();
    if (live.clientsHoldingLease(run).stream().anyMatch(holder -> !holder.equals(own))) {
      return Optional.of("from another directory");
    }
    return live.readBy(live.leaseHoldersExcept(run)).contains(run)
        ? Optional.of("as the backlog that another run is draining")
        : Optional.empty();
  }

  /**
   * If a run's cluster is a sandbox, other machines can see that run only in the shared database.
   */
  private Optional<String> connectedToTheDatabase() {
    Secret url = drill.postgres().url();
    if (url == null || !drill.kafka().sandboxed()) {
      return Optional.empty();
    }
    PostgresAccess postgres = PostgresAccess.of(drill.postgres(), url.reveal());
    postgres.check();
    // A process that writes format 1 has no heartbeat, so any session of the run counts for it.
    BooleanSupplier connected =
        stored.location() == null
            ? () ->
                new RunSchemasAndSessions(postgres).connectedRuns().contains(stored.header().run())
            : () ->
                new RunSchemasAndSessions(postgres)
                    .hasActiveSession(stored.header().names().probeApplicationName());
    return ifStillSeen(() ->
        Optional.of("from another directory, by its sessions in Postgres")
            .filter(where -> connected.getAsBoolean()));
  }
}

package io.lagdrill.workflow.servers;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;

/**
 * Keeps a copy of a run directory from acting on a run that is live from another directory. The
 * directory's own lock cannot do that, because it does not travel with a copy.
 */
public record LiveCopyCheck(RunDirectory directory, StoredRun record, Drill drill) {
  /** A dead process's member is gone after its session, and the brokers take a moment more. */
  private static final Duration PATIENCE = ClusterLease.SESSION.plusSeconds(4);

  /** Whether this is the directory that the run last drilled from. */
  public boolean isOriginal() {
    return RunLocation.of(directory).equals(record.location());
  }

  /** Why the run is not this directory's to act on. Throws if the servers cannot say. */
  public Optional<String> objection() {
    return heldOnThisMachine()
        .or(this::presentOnTheCluster)
        .or(this::connectedToTheDatabase)
        .map(
            where ->
                "run %s is live %s, so nothing was done with %s. Wait for it, or stop it with `lagdrill ctl` on its own directory."
                    .formatted(record.header().run(), where, directory.path()));
  }

  private Optional<String> heldOnThisMachine() {
    RunLocation location = record.location();
    if (location == null || isOriginal()) {
      return Optional.empty();
    }
    RunDirectory original = new RunDirectory(Path.of(location.path()));
    if (!original.hasBegun()
        || !RunLocation.of(original).equals(location)
        || !original.read().header().run().equals(record.header().run())) {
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
      return lasting(() -> useOnTheCluster(new LiveRuns(admin)));
    }
  }

  /** A sign of life that outlasts what a dead process leaves behind. */
  private static Optional<String> lasting(Supplier<Optional<String>> sign) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Optional<String> seen = sign.get();
    while (seen.isPresent() && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
      seen = sign.get();
    }
    return seen;
  }

  /** A member that this directory's own process left is dead, since this process has the lock. */
  private Optional<String> useOnTheCluster(LiveRuns live) {
    String run = record.header().run();
    String own = RunLocation.of(directory).clientId();
    if (live.holders(run).stream().anyMatch(holder -> !holder.equals(own))) {
      return Optional.of("from another directory");
    }
    Set<String> others = live.present();
    others.remove(run);
    return live.readBy(others).contains(run)
        ? Optional.of("as the backlog that another run is draining")
        : Optional.empty();
  }

  /** A run with a sandbox for its cluster shows only in the database that it shares. */
  private Optional<String> connectedToTheDatabase() {
    Secret url = drill.postgres().url();
    if (url == null || !drill.kafka().sandboxed()) {
      return Optional.empty();
    }
    PostgresAccess postgres = PostgresAccess.of(drill.postgres(), url.reveal());
    postgres.check();
    // A process that writes format 1 has no heartbeat, so any session of the run counts for it.
    BooleanSupplier connected =
        record.location() == null
            ? () -> RunResources.withSessions(postgres).contains(record.header().run())
            : () -> RunResources.isActive(postgres, record.header().names().heartbeat());
    return lasting(
        () ->
            Optional.of("from another directory, by its sessions in Postgres")
                .filter(where -> connected.getAsBoolean()));
  }
}

package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.SinkSchema;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.canary.CanaryClients;
import io.lagdrill.runtime.probe.SignalSource;
import io.lagdrill.workflow.servers.ServerEnvironment;
import io.lagdrill.workflow.servers.StaleMemberEvictor;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Checks that a stopped run can continue, and clears away what its last process left behind. */
record ResumeSetup(
    RunDirectory directory,
    Drill drill,
    RunServers servers,
    FaultControls faults,
    JournalWriter journal,
    DrillClock clock) {

  /** Returns empty if every phase has run, so that only the audit and the verdict are missing. */
  Optional<DiscoveredSources> prepare() {
    StoredRun stored = directory.read();
    requireResumable(stored);
    if (stored.progress() != null) {
      clock.advanceTo(stored.progress().state().elapsed() + 1);
    }
    faults.takeOver(directory);
    faults.undoUnfinished(directory.read(), true);
    if (!directory.read().faultsToUndo().isEmpty()) {
      throw new UsageException(
          "a fault is still in force, since its undo fails; put that right, and resume again");
    }
    if (stored.finished()) {
      return Optional.empty();
    }
    requireInsideWindow();

    RunNames names = stored.header().names();
    ServerEnvironment environment = servers.connect();
    DiscoveredSources inputs = DiscoveredSources.discover(drill, environment.servers(), names);
    requireSources(requireNonNull(stored.environment()), inputs.sources());
    servers.claimCluster(names.drain());
    journal.add(RunLocation.of(directory));
    // A topic that only has the name of one of the run's is someone else's, and is not written to.
    environment
        .missingTopic(stored)
        .ifPresent(missing -> {
          throw new UsageException("the run cannot be resumed: " + missing);
        });
    try (Admin admin = environment.servers().kafka().admin()) {
      TopicPartitions.awaitLeaders(
          admin, TopicPartitions.of(drill, names, drill.workload().topicNames()));
      StaleMemberEvictor.evictOwnGroups(admin, drill, names);
    }
    StaleMemberEvictor.endSessions(environment.servers(), names);
    upgradeSchema(stored, environment.servers().postgres());
    CanaryClients.check(drill, names, environment.servers());
    return Optional.of(inputs);
  }

  private void requireResumable(StoredRun stored) {
    if (stored.cleaned()) {
      throw new UsageException(
          "there is nothing to resume: the run's topics and tables have been removed");
    }
    if (stored.finished() && stored.audit() != null && stored.faultsToUndo().isEmpty()) {
      throw new UsageException(
          "there is nothing to resume: every phase has run. `lagdrill audit` audits it again.");
    }
    if (stored.environment() == null) {
      throw new UsageException(
          "this run ended before its drill began; `lagdrill clean` it, and run the drill again");
    }
    // A damaged file is reported now, and not when the drill is over and its report is due.
    stored.requireUndamaged();
    directory.readLedger();
  }

  private void requireInsideWindow() {
    ChangeWindow window = drill.window();
    Instant now = clock.now();
    if (window != null && (now.isBefore(window.from()) || now.isAfter(window.to()))) {
      throw new UsageException(
          "it is outside the window, %s to %s; give a new one with --set window.from=… --set window.to=…"
              .formatted(window.from(), window.to()));
    }
  }

  /**
   * A guard whose source has gone since the run began would never fire, nor would disk protection.
   */
  private void requireSources(EnvironmentInfo atStart, List<SignalSource> sources) {
    Set<String> gone = new TreeSet<>(atStart.origins().keySet());
    sources.forEach(source -> gone.removeAll(source.signals()));
    Set<String> needed = DiskProtection.of(drill, true).requiredReadings(drill);
    drill.guards().forEach(guard -> needed.add(guard.when().signal()));
    gone.retainAll(needed);
    if (!gone.isEmpty()) {
      throw new UsageException(
          "the guards and disk protection need %s, which has no source any more. %s"
              .formatted(
                  String.join(", ", gone),
                  sources.stream()
                      .flatMap(source -> source.problem().stream())
                      .collect(joining("; "))));
    }
  }

  private void upgradeSchema(StoredRun stored, @Nullable PostgresAccess postgres) {
    if (postgres != null && stored.header().format() == 1) {
      try {
        SinkSchema.upgrade(postgres, drill, stored.header().names());
      } catch (SQLException e) {
        throw new UsageException(
            "cannot upgrade the run's schema: " + DrillException.rootCause(e), e);
      }
    }
  }
}

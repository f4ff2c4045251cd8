package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.fault.CacheDropper;
import io.lagdrill.runtime.fault.CommandRunner;
import io.lagdrill.runtime.fault.ExternalGroupController;
import io.lagdrill.runtime.fault.FaultFactory;
import io.lagdrill.runtime.fault.FaultScheduler;
import io.lagdrill.workflow.servers.CopiedDirectoryCheck;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Creates what injects a run's faults, pauses its external groups and drops its brokers' cache. It
 * also undoes the faults and pauses that a killed process left.
 */
record FaultControls(
    Drill drill,
    RunServers servers,
    JournalWriter journal,
    RunTimeline timeline,
    RunContext context) {

  FaultScheduler scheduler(StoredRun stored) {
    return scheduler(stored, servers.connect());
  }

  /** Without an environment, the scheduler can only run and undo commands. */
  private FaultScheduler scheduler(StoredRun stored, @Nullable ServerEnvironment environment) {
    FaultFactory factory =
        new FaultFactory(
            drill,
            stored.header().names(),
            environment == null ? null : environment.servers().postgres(),
            environment == null ? null : environment.sandbox(),
            commands(stored));
    return new FaultScheduler(factory, journal, stored.faults(), timeline::elapsed, timeline::add);
  }

  ExternalGroupController externalGroups(StoredRun stored) {
    return new ExternalGroupController(
        drill, commands(stored), journal, stored.pausedGroups(), timeline::note);
  }

  CacheDropper cacheDropper(StoredRun stored) {
    return new CacheDropper(
        drill,
        stored.header().names(),
        servers.connect().sandbox(),
        commands(stored),
        journal,
        timeline::note);
  }

  private CommandRunner commands(StoredRun stored) {
    return new CommandRunner(context.environment(), stored.header().workingDirectory());
  }

  /**
   * Undoes the faults and pauses that were in force when a process died. Commands are undone before
   * the servers are contacted, because a command may be what keeps a server from answering.
   */
  void undoUnfinished(StoredRun stored, boolean onServers) {
    try {
      scheduler(stored, null).undoUnfinished(FaultKind::runsCommand);
      externalGroups(stored).resumeAll();
      if (onServers) {
        scheduler(stored).undoUnfinished(kind -> !kind.runsCommand());
      }
    } finally {
      timeline.flush(Runnable::run).forEach(event -> context.observer().progress(event.text()));
    }
  }

  /**
   * Refuses if a directory is a copy of a run that is live. The run's own command may be what keeps
   * the cluster from answering that question, so the original directory undoes it and asks again.
   */
  void takeOver(RunDirectory directory) {
    StoredRun stored = directory.read();
    CopiedDirectoryCheck check = new CopiedDirectoryCheck(directory, stored, drill);
    Optional<String> objection;
    try {
      objection = check.objection();
    } catch (UsageException | DrillException unanswered) {
      if (!check.isOriginal()
          || (stored.faultsToUndo().isEmpty() && stored.pausedGroups().isEmpty())) {
        throw unanswered;
      }
      undoUnfinished(stored, false);
      objection = check.objection();
    }
    UsageException.throwIfPresent(objection);
  }
}

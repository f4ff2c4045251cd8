package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.workflow.servers.RegisteredSubjects;
import io.lagdrill.workflow.servers.RunResources;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.util.StringJoiner;

/** Undoes a run's faults, and removes its topics, groups, schema, sandbox and subjects. */
record RunCleaner(
    RunDirectory directory,
    Drill drill,
    RunServers servers,
    FaultControls faults,
    JournalWriter journal) {

  /**
   * Returns a description of what was removed.
   *
   * @param leaveCluster releases the run's lease and its workers, whose groups are deleted too
   */
  String clean(Runnable leaveCluster) {
    StoredRun stored = directory.read();
    boolean onServers =
        !ServerEnvironment.allSandbox(drill) || KeptBacklog.lendsSandboxTo(directory);
    faults.undoUnfinished(stored, onServers);
    String removed = "the sandbox";
    if (onServers) {
      leaveCluster.run();
      removed = removeFromServers(stored);
    }
    servers.stopSandbox();
    Sandbox.delete(directory.sandbox());
    // The registry comes last, so that one which is away leaves nothing else behind.
    removed +=
        RegisteredSubjects.of(drill, stored)
            .filter(own -> !own.subjects().isEmpty())
            .map(own -> "; in the registry, " + own.remove())
            .orElse("");
    StoredRun after = directory.read();
    if (!after.pausedGroups().isEmpty()
        || after.faultsToUndo().stream().anyMatch(this::isCommand)) {
      throw new DrillException(
          "removed "
              + removed
              + ", but an undo or resume command still fails; put that right, and clean again");
    }
    journal.cleaned();
    return removed;
  }

  private String removeFromServers(StoredRun stored) {
    StringJoiner removed = new StringJoiner("; on the control cluster, ");
    for (Servers each : servers.connect().withControlCluster()) {
      RunResources resources = RunResources.of(each, stored);
      resources.remove(each);
      removed.add(resources.describe());
    }
    return removed.toString();
  }

  private boolean isCommand(FaultRecord fault) {
    return drill.faults().get(fault.fault()).kind().runsCommand();
  }
}

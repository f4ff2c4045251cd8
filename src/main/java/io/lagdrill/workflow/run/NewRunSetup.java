package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.postgres.ExternalRowCount;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunHeader;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.plan.Plan;
import io.lagdrill.plan.Planner;
import io.lagdrill.report.text.PlanTable;
import io.lagdrill.runtime.canary.CanaryClients;
import io.lagdrill.runtime.probe.EnvironmentProbe;
import io.lagdrill.workflow.servers.Provisioner;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Plans a new run, has the plan approved, begins the journal, and creates the topics and tables.
 */
final class NewRunSetup {
  private final RunDirectory directory;
  private final LoadedDrill loaded;
  private final Drill drill;
  private final @Nullable KeptBacklog backlog;
  private final RunServers servers;
  private final JournalWriter journal;
  private final RunContext context;
  private final long startedMillis;
  private boolean mayHaveCreatedObjects;

  NewRunSetup(
      RunDirectory directory,
      LoadedDrill loaded,
      @Nullable KeptBacklog backlog,
      RunServers servers,
      JournalWriter journal,
      RunContext context) {
    this.directory = directory;
    this.loaded = loaded;
    this.backlog = backlog;
    this.servers = servers;
    this.journal = journal;
    this.context = context;
    drill = loaded.drill();
    startedMillis = context.clock().millis();
  }

  DiscoveredSources prepare(Consumer<Plan> approval) {
    if (backlog == null) {
      Planner.withoutServers(loaded, directory.path(), context.clock().instant())
          .ifPresent(NewRunSetup::requireNoRefusals);
    } else {
      backlog.lendTo(drill, directory, servers);
    }
    String id = RunNames.newId();
    RunNames names = backlog == null ? RunNames.of(drill, id, id) : backlog.names(drill, id);
    Servers connected = servers.connect().servers();
    DiscoveredSources inputs = DiscoveredSources.discover(drill, connected, names);
    Plan plan =
        Planner.plan(
            loaded,
            connected,
            inputs.sources(),
            backlog == null ? Map.of() : backlog.messagesByTopic(),
            context.clock().instant());
    requireNoRefusals(plan);
    approval.accept(plan);
    context.refuseIfStopped("before anything was started");

    Map<String, Long> rowsBefore = ExternalRowCount.readBaselines(drill, connected.postgres());
    servers.claimCluster(id);
    // The journal names every object before it is created, so that `clean` can always find it.
    RunDirectory.replaceAndSync(directory.drill(), loaded.recorded());
    journal.add(new RunHeader(RunHeader.FORMAT, version(), startedMillis, names, loaded.origin()));
    journal.add(RunLocation.of(directory));
    journal.rowsBefore(rowsBefore);
    mayHaveCreatedObjects = true;
    Provisioner provisioner = new Provisioner(drill, names, connected);
    if (backlog == null) {
      provisioner.topics(inputs.brokers(), plan.expectedDuration(), journal::topics);
      provisioner.subjects(journal::subject);
    }
    provisioner.canaryTopics(inputs.brokers());
    provisioner.schema(progress -> {
      context.observer().progress(progress);
      context.refuseIfStopped("before the drill began");
    });
    CanaryClients.check(drill, names, connected);
    journal.add(EnvironmentProbe.read(connected, names, inputs.sources()));
    return inputs;
  }

  /** Returns whether a failed setup needs a clean-up on the servers. */
  boolean mayHaveCreatedObjects() {
    return mayHaveCreatedObjects;
  }

  private static void requireNoRefusals(Plan plan) {
    if (!plan.refusals().isEmpty()) {
      throw new UsageException(PlanTable.of(plan), new PlanRefusedException(plan));
    }
  }

  private static String version() {
    return requireNonNullElse(
        NewRunSetup.class.getPackage().getImplementationVersion(), "development");
  }
}

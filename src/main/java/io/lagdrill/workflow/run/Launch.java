package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.infra.kafka.TopicPartitions;
import io.lagdrill.infra.postgres.ExternalRowCount;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.SinkSchema;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunHeader;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.plan.Plan;
import io.lagdrill.plan.Planner;
import io.lagdrill.report.text.PlanTable;
import io.lagdrill.runtime.probe.EnvironmentProbe;
import io.lagdrill.runtime.probe.SignalSource;
import io.lagdrill.runtime.probe.SourceDiscovery;
import io.lagdrill.workflow.servers.Provisioner;
import io.lagdrill.workflow.servers.StaleMemberEvictor;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** A run that has passed its checks and is about to drill, for the first time or again. */
public final class Launch {
  private final Run run;
  private final AtomicReference<LongSupplier> statements = new AtomicReference<>(() -> 0);
  private final List<SignalSource> sources;
  private final int brokers;

  /** The cause of a refusal that is the plan's. */
  public static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Unfit(Plan plan) {
      super(String.join("; ", plan.refusals()));
    }
  }

  private Launch(Run run, RunNames names) {
    this.run = run;
    Servers servers = run.site().servers();
    sources =
        SourceDiscovery.of(
            run.drill(), servers, names, () -> requireNonNull(statements.get()).getAsLong());
    try (Admin admin = servers.kafka().admin()) {
      brokers = KafkaAccess.await(admin.describeCluster().nodes(), "describe the cluster").size();
    }
  }

  /**
   * Plans a drill, has the plan approved, and creates the run's objects. If any of that fails,
   * nothing is left behind, neither on the servers nor on this disk.
   *
   * @param backlog to drain, in place of creating topics
   * @param approval shown the plan; refuses by throwing
   */
  public static Launch begin(
      LoadedDrill loaded,
      @Nullable KeptBacklog backlog,
      Path out,
      Consumer<Plan> approval,
      RunContext context) {
    NewRunDirectory fresh = NewRunDirectory.create(out);
    RunDirectory directory = new RunDirectory(out);
    long startedMillis = System.currentTimeMillis();
    Run run = new Run(directory, RunLock.take(directory), loaded, 0, context);
    boolean creating = false;
    try {
      if (backlog == null) {
        Planner.withoutServers(loaded, out, Instant.now()).ifPresent(Launch::requireFit);
      } else {
        backlog.lendTo(run);
      }
      String id = RunNames.newId();
      RunNames names =
          backlog == null ? RunNames.of(loaded.drill(), id, id) : backlog.names(loaded.drill(), id);
      Launch launch = new Launch(run, names);
      Servers servers = run.site().servers();
      Plan plan =
          Planner.plan(
              loaded,
              servers,
              launch.sources,
              backlog == null ? Map.of() : backlog.messages(),
              Instant.now());
      requireFit(plan);
      approval.accept(plan);
      context
          .signal()
          .get()
          .ifPresent(
              signal -> {
                throw new UsageException("stopped by " + signal + " before anything was started");
              });
      Map<String, Long> rowsBefore = ExternalRowCount.before(loaded.drill(), servers.postgres());
      run.claimCluster(id);
      run.recordDrill();
      run.journal.add(
          new RunHeader(RunHeader.FORMAT, version(), startedMillis, names, loaded.origin()));
      run.journal.add(RunLocation.of(directory));
      run.journal.rowsBefore(rowsBefore);
      creating = true;
      Provisioner provisioner = new Provisioner(loaded.drill(), names, servers);
      if (backlog == null) {
        provisioner.topics(launch.brokers, plan.expectedDuration(), run.journal::topics);
      }
      provisioner.schema(context);
      run.journal.add(EnvironmentProbe.read(servers, names, launch.sources));
      run.muster(launch.brokers);
      return launch;
    } catch (RuntimeException e) {
      try (run) {
        if (creating) {
          run.clean();
        }
      } catch (RuntimeException also) {
        throw new DrillException(
            "%s; and what it created is still there (%s): run `lagdrill clean %s`"
                .formatted(e.getMessage(), also.getMessage(), out));
      }
      fresh.discard();
      throw e instanceof DrillException
          ? new UsageException(run.redact(String.valueOf(e.getMessage())), e)
          : e;
    }
  }

  private static void requireFit(Plan plan) {
    if (!plan.refusals().isEmpty()) {
      throw new UsageException(PlanTable.of(plan), new Unfit(plan));
    }
  }

  /** Prepares to carry on with a run that no process owns, with some settings changed. */
  public static Launch resume(RunDirectory directory, List<String> set, RunContext context) {
    Run run = Run.reopen(directory, set, context);
    try {
      Launch launch = resume(run);
      if (!set.isEmpty()) {
        run.recordDrill();
        String keys =
            set.stream()
                .map(assignment -> assignment.replaceFirst("(?s)=.*", ""))
                .collect(joining(", "));
        run.tell(
            new TimelineEvent(
                run.clock.getAsDouble(), TimelineEvent.Type.NOTE, "resume set " + keys));
      }
      return launch;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  private static Launch resume(Run run) {
    StoredRun record = run.directory().read();
    if (record.cleaned()) {
      throw new UsageException(
          "there is nothing to resume: the run's topics and tables have been removed");
    }
    if (record.finished() && record.audit() != null && record.faultsToUndo().isEmpty()) {
      throw new UsageException(
          "there is nothing to resume: every phase has run. `lagdrill audit` audits it again.");
    }
    if (record.environment() == null) {
      throw new UsageException(
          "this run ended before its drill began; `lagdrill clean` it, and run the drill again");
    }
    // A damaged file is named now, and not when the drill is over and its report is due.
    record.requireUndamaged();
    run.directory().readLedger();
    if (record.progress() != null) {
      run.clock.notBefore(record.progress().state().elapsed() + 1);
    }
    run.takeOver(record);
    run.undoOwed(run.directory().read(), true);
    if (!run.directory().read().faultsToUndo().isEmpty()) {
      throw new UsageException(
          "a fault is still in force, since its undo fails; put that right, and resume again");
    }
    RunNames names = record.header().names();
    if (record.finished()) {
      // Only its audit and its verdict are missing.
      return new Launch(run, names);
    }
    ChangeWindow window = run.drill().window();
    if (window != null
        && (Instant.now().isBefore(window.from()) || Instant.now().isAfter(window.to()))) {
      throw new UsageException(
          "it is outside the window, %s to %s; give a new one with --set window.from=… --set window.to=…"
              .formatted(window.from(), window.to()));
    }
    Launch launch = new Launch(run, names);
    launch.requireSources(requireNonNull(record.environment()));
    run.claimCluster(names.drain());
    run.journal.add(RunLocation.of(run.directory()));
    try (Admin admin = run.site().servers().kafka().admin()) {
      requireTopics(admin, record);
      TopicPartitions.awaitLeaders(
          admin, TopicPartitions.of(run.drill(), names, run.drill().workload().topicNames()));
      StaleMemberEvictor.evict(
          admin,
          names.groups().entrySet().stream()
              .filter(group -> !run.drill().group(group.getKey()).isExternal())
              .map(Map.Entry::getValue)
              .toList());
    }
    StaleMemberEvictor.disconnect(run.site().servers(), names);
    upgradeSchema(run, record);
    run.muster(launch.brokers);
    return launch;
  }

  /**
   * A topic that only has the name of one of the run's is someone else's, and is not written to.
   */
  private static void requireTopics(Admin admin, StoredRun record) {
    Optional<String> loss =
        TopicIds.list(admin).loss(record.header().names().topics().values(), record.topicIds());
    if (loss.isPresent()) {
      throw new UsageException("the run cannot be resumed: " + loss.get());
    }
  }

  private static void upgradeSchema(Run run, StoredRun record) {
    PostgresAccess postgres = run.site().servers().postgres();
    if (postgres != null && record.header().format() == 1) {
      try {
        SinkSchema.upgrade(postgres, run.drill(), record.header().names());
      } catch (SQLException e) {
        throw new UsageException(
            "cannot upgrade the run's schema: " + DrillException.rootCause(e), e);
      }
    }
  }

  /**
   * A guard whose source has gone since the run began would never fire, nor would disk protection.
   */
  private void requireSources(EnvironmentInfo environment) {
    Set<String> gone = new TreeSet<>(environment.origins().keySet());
    sources.forEach(source -> gone.removeAll(source.signals()));
    Set<String> needed = DiskProtection.of(run.drill(), true).needs(run.drill());
    run.drill().guards().forEach(guard -> needed.add(guard.when().signal()));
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

  private static String version() {
    return requireNonNullElse(Launch.class.getPackage().getImplementationVersion(), "development");
  }

  /** The caller closes it. */
  public Run run() {
    return run;
  }

  /** Runs the drill until it ends, however it does. */
  public void drill() throws InterruptedException {
    StoredRun record = run.directory().read();
    if (!record.finished()) {
      run.context.observer().begin(run.directory(), run.drill());
      new DrillSession(run, run.site(), record).run(sources, statements, brokers);
    }
  }
}

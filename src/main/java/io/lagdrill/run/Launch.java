package io.lagdrill.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.audit.RowCount;
import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.Partitions;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.clients.TopicIds;
import io.lagdrill.drain.SinkSchema;
import io.lagdrill.drill.Window;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.Header;
import io.lagdrill.journal.Location;
import io.lagdrill.journal.Ownership;
import io.lagdrill.journal.Rig;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.plan.Plan;
import io.lagdrill.plan.Planner;
import io.lagdrill.probe.RigProbe;
import io.lagdrill.probe.Source;
import io.lagdrill.probe.Sources;
import io.lagdrill.protocol.Event;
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
  private final List<Source> sources;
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
        Sources.of(run.drill(), servers, names, () -> requireNonNull(statements.get()).getAsLong());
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
      Surroundings surroundings) {
    NewDirectory fresh = NewDirectory.create(out);
    RunDirectory directory = new RunDirectory(out);
    long startedMillis = System.currentTimeMillis();
    Run run = new Run(directory, Ownership.take(directory), loaded, 0, surroundings);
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
      surroundings
          .signal()
          .get()
          .ifPresent(
              signal -> {
                throw new Refusal("stopped by " + signal + " before anything was started");
              });
      Map<String, Long> rowsBefore = RowCount.before(loaded.drill(), servers.postgres());
      run.claimCluster(id);
      run.recordDrill();
      run.journal.add(new Header(Header.FORMAT, version(), startedMillis, names, loaded.origin()));
      run.journal.add(Location.of(directory));
      run.journal.rowsBefore(rowsBefore);
      creating = true;
      Provisioning provisioning = new Provisioning(loaded.drill(), names, servers);
      if (backlog == null) {
        provisioning.topics(launch.brokers, plan.expectedDuration(), run.journal::topics);
      }
      provisioning.schema(surroundings);
      run.journal.add(RigProbe.read(servers, names, launch.sources));
      run.muster(launch.brokers);
      return launch;
    } catch (RuntimeException e) {
      try (run) {
        if (creating) {
          run.clean();
        }
      } catch (RuntimeException also) {
        throw new Failure(
            "%s; and what it created is still there (%s): run `lagdrill clean %s`"
                .formatted(e.getMessage(), also.getMessage(), out));
      }
      fresh.discard();
      throw e instanceof Failure ? new Refusal(run.redact(String.valueOf(e.getMessage())), e) : e;
    }
  }

  private static void requireFit(Plan plan) {
    if (!plan.refusals().isEmpty()) {
      throw new Refusal(plan.table(), new Unfit(plan));
    }
  }

  /** Prepares to carry on with a run that no process owns, with some settings changed. */
  public static Launch resume(RunDirectory directory, List<String> set, Surroundings surroundings) {
    Run run = Run.reopen(directory, set, surroundings);
    try {
      Launch launch = resume(run);
      if (!set.isEmpty()) {
        run.recordDrill();
        String keys =
            set.stream()
                .map(assignment -> assignment.replaceFirst("(?s)=.*", ""))
                .collect(joining(", "));
        run.tell(new Event(run.clock.getAsDouble(), Event.Type.NOTE, "resume set " + keys));
      }
      return launch;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  private static Launch resume(Run run) {
    RunRecord record = run.directory().read();
    if (record.cleaned()) {
      throw new Refusal(
          "there is nothing to resume: the run's topics and tables have been removed");
    }
    if (record.finished() && record.audit() != null && record.owed().isEmpty()) {
      throw new Refusal(
          "there is nothing to resume: every phase has run. `lagdrill audit` audits it again.");
    }
    if (record.rig() == null) {
      throw new Refusal(
          "this run ended before its drill began; `lagdrill clean` it, and run the drill again");
    }
    // A damaged file is named now, and not when the drill is over and its report is due.
    record.requireWhole();
    run.directory().readLedger();
    if (record.progress() != null) {
      run.clock.notBefore(record.progress().state().elapsed() + 1);
    }
    run.takeOver(record);
    run.undoOwed(run.directory().read(), true);
    if (!run.directory().read().owed().isEmpty()) {
      throw new Refusal(
          "a fault is still in force, since its undo fails; put that right, and resume again");
    }
    RunNames names = record.header().names();
    if (record.finished()) {
      // Only its audit and its verdict are missing.
      return new Launch(run, names);
    }
    Window window = run.drill().window();
    if (window != null
        && (Instant.now().isBefore(window.from()) || Instant.now().isAfter(window.to()))) {
      throw new Refusal(
          "it is outside the window, %s to %s; give a new one with --set window.from=… --set window.to=…"
              .formatted(window.from(), window.to()));
    }
    Launch launch = new Launch(run, names);
    launch.requireSources(requireNonNull(record.rig()));
    run.claimCluster(names.drain());
    run.journal.add(Location.of(run.directory()));
    try (Admin admin = run.site().servers().kafka().admin()) {
      requireTopics(admin, record);
      Partitions.awaitLeaders(
          admin, Partitions.of(run.drill(), names, run.drill().workload().topicNames()));
      Ghosts.evict(
          admin,
          names.groups().entrySet().stream()
              .filter(group -> !run.drill().group(group.getKey()).isExternal())
              .map(Map.Entry::getValue)
              .toList());
    }
    Ghosts.disconnect(run.site().servers(), names);
    upgradeSchema(run, record);
    run.muster(launch.brokers);
    return launch;
  }

  /**
   * A topic that only has the name of one of the run's is someone else's, and is not written to.
   */
  private static void requireTopics(Admin admin, RunRecord record) {
    Optional<String> loss =
        TopicIds.list(admin).loss(record.header().names().topics().values(), record.topicIds());
    if (loss.isPresent()) {
      throw new Refusal("the run cannot be resumed: " + loss.get());
    }
  }

  private static void upgradeSchema(Run run, RunRecord record) {
    PostgresAccess postgres = run.site().servers().postgres();
    if (postgres != null && record.header().format() == 1) {
      try {
        SinkSchema.upgrade(postgres, run.drill(), record.header().names());
      } catch (SQLException e) {
        throw new Refusal("cannot upgrade the run's schema: " + Failure.rootCause(e), e);
      }
    }
  }

  /**
   * A guard whose source has gone since the run began would never fire, nor would disk protection.
   */
  private void requireSources(Rig rig) {
    Set<String> gone = new TreeSet<>(rig.origins().keySet());
    sources.forEach(source -> gone.removeAll(source.signals()));
    Set<String> needed = DiskProtection.of(run.drill(), true).needs(run.drill());
    run.drill().guards().forEach(guard -> needed.add(guard.when().signal()));
    gone.retainAll(needed);
    if (!gone.isEmpty()) {
      throw new Refusal(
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
    RunRecord record = run.directory().read();
    if (!record.finished()) {
      run.surroundings.observer().begin(run.directory(), run.drill());
      new Drilling(run, run.site(), record).run(sources, statements, brokers);
    }
  }
}

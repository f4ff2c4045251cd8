package io.lagdrill.workflow.run;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.drill.file.MirroredWorkload;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunHeader;
import io.lagdrill.journal.RunLock;
import io.lagdrill.plan.MirrorPreflight;
import io.lagdrill.plan.Plan;
import io.lagdrill.runtime.probe.DiskUsage;
import io.lagdrill.runtime.source.RunFormats;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A run directory that this process has locked, with the servers and connections that it holds
 * open. This class creates the parts that act on a run and gives each what it needs. {@link
 * RunLifecycle} calls its steps in order.
 */
public final class Run implements AutoCloseable {
  private final RunDirectory directory;
  private final RunLock lock;
  private final LoadedDrill loaded;
  private final RunContext context;
  private final DrillClock clock;
  private final RunServers servers;
  private final JournalWriter journal;
  private final RunTimeline timeline;
  private final FaultControls faults;
  private final ClientLog log;
  private @Nullable DiscoveredSources inputs;
  private @Nullable WorkerPool workers;
  private @Nullable RunFormats formats;

  private Run(
      RunDirectory directory,
      RunLock lock,
      LoadedDrill loaded,
      double elapsed,
      RunContext context) {
    this.directory = directory;
    this.lock = lock;
    this.loaded = loaded;
    this.context = context;
    clock = new DrillClock(elapsed, System::nanoTime, context.clock()::millis);
    servers = new RunServers(loaded, directory, context.observer());
    journal = new JournalWriter(directory, servers::redact);
    timeline =
        new RunTimeline(journal, new WebhookNotifier(loaded.drill()), servers::redact, clock);
    faults = new FaultControls(loaded.drill(), servers, journal, timeline, context);
    log = new ClientLog(directory.log(), servers::redact);
  }

  /**
   * Plans a drill, has the plan approved, and creates the run's topics and tables. If any of that
   * fails, nothing is left on the servers or on this disk.
   *
   * @param backlog an earlier run's topics, which are drained in place of new ones
   * @param approval is shown the plan, and refuses it by throwing
   */
  public static Run start(
      LoadedDrill asLoaded,
      @Nullable KeptBacklog backlog,
      Path out,
      Consumer<Plan> approval,
      RunContext context) {
    LoadedDrill loaded =
        backlog == null
            ? MirrorPreflight.measure(asLoaded, context.observer()::progress)
            : MirroredWorkload.with(asLoaded, backlog.mirroredTraffic());
    NewRunDirectory created = NewRunDirectory.create(out);
    RunDirectory directory = new RunDirectory(out);
    Run run = new Run(directory, RunLock.take(directory), loaded, 0, context);
    NewRunSetup setup =
        new NewRunSetup(directory, loaded, backlog, run.servers, run.journal, context);
    try {
      run.readyToDrill(setup.prepare(approval));
      return run;
    } catch (RuntimeException e) {
      try (run) {
        if (setup.mayHaveCreatedObjects()) {
          run.clean();
        }
      } catch (RuntimeException also) {
        throw new DrillException(
            "%s; and what it created is still there (%s): run `lagdrill clean %s`"
                .formatted(e.getMessage(), also.getMessage(), out));
      }
      created.discard();
      throw e instanceof DrillException
          ? new UsageException(run.redact(String.valueOf(e.getMessage())), e)
          : e;
    }
  }

  /** Prepares to continue a run that no process holds, with the {@code --set} options applied. */
  public static Run resume(RunDirectory directory, List<String> set, RunContext context) {
    Run run = open(directory, set, context);
    try {
      new ResumeSetup(directory, run.drill(), run.servers, run.faults, run.journal, run.clock)
          .prepare()
          .ifPresent(run::readyToDrill);
      if (!set.isEmpty()) {
        RunDirectory.replaceAndSync(directory.drill(), run.loaded.recorded());
        run.timeline.note("resume set " + set.stream().map(Run::keyOf).collect(joining(", ")));
      }
      return run;
    } catch (RuntimeException e) {
      run.close();
      throw e;
    }
  }

  /** Locks a run that no process holds, and reads its secrets again. No server is contacted yet. */
  public static Run open(RunDirectory directory, List<String> set, RunContext context) {
    RunHeader header = directory.read().header();
    for (String assignment : set) {
      if (keyOf(assignment).strip().equalsIgnoreCase("mirror.share")) {
        throw new UsageException(
            "--set mirror.share cannot change once a run has begun, since its rates rest on it");
      }
      if (!DrillLoader.mayChangeOnResume(assignment)) {
        throw new UsageException(
            "--set "
                + keyOf(assignment)
                + " cannot change once a run has begun. Only these can: "
                + String.join(", ", DrillLoader.sectionsChangeableOnResume())
                + ". `ctl set` tunes groups.");
      }
    }
    RunLock lock = RunLock.take(directory);
    try {
      LoadedDrill loaded =
          DrillLoader.reopen(directory.drill(), header.origin(), set, context.environment());
      double elapsed = (context.clock().millis() - header.startedMillis()) / 1000.0;
      return new Run(directory, lock, loaded, Math.max(0, elapsed), context);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private static String keyOf(String assignment) {
    return assignment.replaceFirst("(?s)=.*", "");
  }

  private void readyToDrill(DiscoveredSources prepared) {
    inputs = prepared;
    if (drill().workers() > 0) {
      workers =
          new WorkerPool(
              drill(), directory, servers.connect(), prepared.brokers(), timeline, context);
      workers.awaitAll();
    } else {
      // A registry or a mirror's source that is away must refuse the run before it begins.
      formats = new RunFormats(drill(), directory.read().header().names());
    }
  }

  public RunDirectory directory() {
    return directory;
  }

  public Drill drill() {
    return loaded.drill();
  }

  /** Removes the run's secrets from a text. */
  public String redact(String text) {
    return servers.redact(text);
  }

  /** Runs the phases that are left, until the drill ends in any way. */
  public void runPhases() throws InterruptedException {
    if (inputs != null) {
      context.observer().begin(directory, drill());
      new DrillSession(directory, drill(), servers, faults, timeline, clock, context)
          .run(inputs, workers == null ? null : workers.executor(), formats);
    }
  }

  void auditAfterDrill() throws InterruptedException {
    auditRunner().auditAfterDrill();
  }

  /** Audits the run from the data that is on the servers now. */
  public void auditAgain() throws InterruptedException {
    auditRunner().auditAgain();
  }

  private AuditRunner auditRunner() {
    return new AuditRunner(directory, drill(), servers, journal, context);
  }

  /** Posts the verdict to the drill's webhook, if it has one. */
  public void announce(String verdict) {
    timeline.announce(verdict);
  }

  public DiskUsage diskUsage() {
    return DiskUsage.read(servers.connect().servers(), directory.read().header().names());
  }

  /** Hands this run's topics to later runs. Its servers stay up until this run is closed. */
  public KeptBacklog keepBacklog() {
    leaveCluster();
    return KeptBacklog.ofOpenRun(directory, servers.connect());
  }

  /**
   * Refuses if this directory is a copy of a live run. To find that out, it may have to run the
   * undo commands of the run's faults.
   */
  public void takeOver() {
    faults.takeOver(directory);
  }

  /** Undoes any fault that is in force, removes all that the run created, and describes that. */
  public String clean() {
    return new RunCleaner(directory, drill(), servers, faults, journal).clean(this::leaveCluster);
  }

  private void leaveCluster() {
    if (workers != null) {
      workers.close();
      workers = null;
    }
    servers.releaseCluster();
  }

  @Override
  public void close() {
    try (lock;
        log) {
      leaveCluster();
      servers.stopSandbox();
    }
  }
}

package io.lagdrill.workflow.run;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunHeader;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.journal.RunLock;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.runtime.fault.CommandRunner;
import io.lagdrill.runtime.fault.ExternalGroupController;
import io.lagdrill.runtime.fault.FaultFactory;
import io.lagdrill.runtime.fault.FaultScheduler;
import io.lagdrill.runtime.fleet.CumulativeExecutor;
import io.lagdrill.runtime.fleet.LocalExecutor;
import io.lagdrill.runtime.probe.DiskUsage;
import io.lagdrill.workflow.servers.ClusterLease;
import io.lagdrill.workflow.servers.LiveCopyCheck;
import io.lagdrill.workflow.servers.RunResources;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A run that this process owns, from its plan to its clean-up. */
public final class Run implements AutoCloseable {

  /** What leaves a run's topics, tables and phases as they are. */
  private static final Pattern CHANGEABLE =
      Pattern.compile("(?i)\\s*(kafka|postgres|metrics|guards|window|notify|control)\\b");

  final RunContext context;
  final JournalWriter journal;
  final DrillClock clock;
  private final RunDirectory directory;
  private final LoadedDrill loaded;
  private final RunLock lock;
  private final ClientLog log;
  private final WebhookNotifier notifier;
  private final Queue<TimelineEvent> events = new ConcurrentLinkedQueue<>();
  private volatile @Nullable ServerEnvironment site;
  private @Nullable ClusterLease lease;
  private boolean borrowed;
  private @Nullable WorkerPool workerPool;

  /** {@code elapsed} is what the drill's clock reads now. */
  Run(
      RunDirectory directory,
      RunLock lock,
      LoadedDrill loaded,
      double elapsed,
      RunContext context) {
    this.directory = directory;
    this.lock = lock;
    this.loaded = loaded;
    this.context = context;
    clock = new DrillClock(elapsed, System::nanoTime, System::currentTimeMillis);
    journal = new JournalWriter(directory, this::redact);
    notifier = new WebhookNotifier(loaded.drill());
    log = new ClientLog(directory.log(), this::redact);
  }

  /** Takes over a run that no process owns, reading its secrets again. Contacts no server yet. */
  public static Run reopen(RunDirectory directory, List<String> set, RunContext context) {
    RunHeader header = directory.read().header();
    for (String assignment : set) {
      if (!CHANGEABLE.matcher(assignment).lookingAt()) {
        throw new UsageException(
            "--set "
                + assignment.replaceFirst("(?s)=.*", "")
                + " cannot change once a run has begun; only kafka, postgres, metrics, guards,"
                + " window, notify and control can, and `ctl set` tunes groups");
      }
    }
    RunLock lock = RunLock.take(directory);
    try {
      LoadedDrill loaded =
          DrillLoader.reopen(directory.drill(), header.origin(), set, context.environment());
      double byTheWall = (System.currentTimeMillis() - header.startedMillis()) / 1000.0;
      return new Run(directory, lock, loaded, Math.max(0, byTheWall), context);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  public RunDirectory directory() {
    return directory;
  }

  public Drill drill() {
    return loaded.drill();
  }

  /** Records the drill as this process has it. */
  void recordDrill() {
    RunDirectory.replace(directory.drill(), loaded.recorded());
  }

  /** Takes the run's secrets out of a text. */
  public String redact(String text) {
    ServerEnvironment open = site;
    return open == null ? SecretRedactor.of(text, loaded.secrets()) : open.redact(text);
  }

  /** Has the run use servers that another run keeps up. */
  void borrow(ServerEnvironment lent) {
    site = lent;
    borrowed = true;
  }

  ServerEnvironment site() {
    ServerEnvironment open = site;
    if (open == null) {
      open = new ServerEnvironment(loaded, directory.sandbox(), context.observer());
      site = open;
    }
    return open;
  }

  /** The sandbox's cluster is this run's alone. */
  void claimCluster(String id) {
    if (!drill().kafka().sandboxed()) {
      lease =
          ClusterLease.claim(site().servers().kafka(), id, RunLocation.of(directory).clientId());
    }
  }

  Optional<String> presenceLost() {
    return lease == null ? Optional.empty() : lease.failure();
  }

  /** Refuses if this directory is a copy of a run that is live, or if that cannot be ruled out. */
  void requireNotLiveElsewhere(StoredRun record) {
    refuse(new LiveCopyCheck(directory, record, drill()).objection());
  }

  /**
   * The same, for `resume` and `clean`. The run's own command may be what keeps the cluster from
   * answering, so the directory that ran it may undo it and then ask again.
   */
  public void takeOver(StoredRun record) {
    LiveCopyCheck check = new LiveCopyCheck(directory, record, drill());
    Optional<String> objection;
    try {
      objection = check.objection();
    } catch (UsageException | DrillException unanswered) {
      if (!check.isOriginal()
          || (record.faultsToUndo().isEmpty() && record.pausedGroups().isEmpty())) {
        throw unanswered;
      }
      undoOwed(record, false);
      objection = check.objection();
    }
    refuse(objection);
  }

  private static void refuse(Optional<String> objection) {
    if (objection.isPresent()) {
      throw new UsageException(objection.get());
    }
  }

  /** Waits for the drill's workers, if it has any. */
  void muster(int brokers) {
    if (drill().workers() > 0) {
      workerPool = new WorkerPool(this, directory.read(), brokers);
      workerPool.await();
    }
  }

  /** Whoever does the load and the drain: the workers, or else this process. */
  CumulativeExecutor executor(StoredRun record, int brokers) {
    Ledger ledger = directory.readLedger();
    if (workerPool != null) {
      return new CumulativeExecutor(workerPool.executor(), Map.of(), ledger);
    }
    Map<String, Tally> earlier = CumulativeExecutor.earlier(record);
    String name = earlier.isEmpty() ? "run" : "resume" + earlier.size();
    return new CumulativeExecutor(
        new LocalExecutor(name, drill(), record.header().names(), site().servers(), brokers),
        earlier,
        ledger);
  }

  FaultScheduler faults(@Nullable ServerEnvironment on, StoredRun record) {
    FaultFactory factory =
        new FaultFactory(
            drill(),
            record.header().names(),
            on == null ? null : on.servers().postgres(),
            on == null ? null : on.sandbox(),
            new CommandRunner(context.environment(), record.header().workingDirectory()));
    return new FaultScheduler(factory, journal, record.faults(), clock, this::tell);
  }

  ExternalGroupController externalGroups(StoredRun record) {
    return new ExternalGroupController(
        drill(),
        new CommandRunner(context.environment(), record.header().workingDirectory()),
        journal,
        record.pausedGroups(),
        text -> tell(new TimelineEvent(clock.getAsDouble(), TimelineEvent.Type.NOTE, text)));
  }

  /** Puts an event on the timeline, from any thread. */
  void tell(TimelineEvent event) {
    events.add(new TimelineEvent(event.elapsed(), event.type(), redact(event.text())));
  }

  /** Journals and posts the events told since the last call, and gives them. */
  List<TimelineEvent> takeEvents(Consumer<Runnable> writing) {
    List<TimelineEvent> taken = new ArrayList<>();
    for (TimelineEvent event = events.poll(); event != null; event = events.poll()) {
      TimelineEvent next = event;
      taken.add(next);
      writing.accept(() -> journal.add(next));
      if (next.type() == TimelineEvent.Type.PHASE || next.type() == TimelineEvent.Type.GUARD) {
        notifier.post(next.text());
      }
    }
    return taken;
  }

  /**
   * Undoes the faults and pauses that a process left in force when it died. Commands come before
   * the servers are contacted, since they may be what keeps a server from answering.
   */
  void undoOwed(StoredRun record, boolean onServers) {
    try {
      faults(null, record).undoUnfinished(FaultKind::runsCommand);
      externalGroups(record).release();
      if (onServers) {
        faults(site(), record).undoUnfinished(kind -> !kind.runsCommand());
      }
    } finally {
      takeEvents(Runnable::run).forEach(event -> context.observer().say(event.text()));
    }
  }

  public DiskUsage diskUsage() {
    return DiskUsage.read(site().servers(), directory.read().header().names());
  }

  /** Posts the verdict, if the drill names a webhook. */
  public void announce(String verdict) {
    notifier.post(verdict);
    notifier.flush();
  }

  /** Undoes any fault that is owed, removes all that the run created, and says what that was. */
  public String clean() {
    StoredRun record = directory.read();
    String removed = "the sandbox";
    boolean onServers =
        !ServerEnvironment.allSandbox(drill()) || KeptBacklog.lendsSandboxTo(directory);
    undoOwed(record, onServers);
    if (onServers) {
      leaveCluster();
      StringJoiner all = new StringJoiner("; on the control cluster, ");
      for (Servers servers : site().everywhere()) {
        RunResources resources = RunResources.of(servers, record);
        resources.remove(servers);
        all.add(resources.describe());
      }
      removed = all.toString();
    }
    stopSandbox();
    Sandbox.delete(directory.sandbox());
    StoredRun after = directory.read();
    if (!after.pausedGroups().isEmpty() || after.faults().stream().anyMatch(this::commandOwed)) {
      throw new DrillException(
          "removed "
              + removed
              + ", but an undo or resume command still fails; put that right, and clean again");
    }
    journal.cleaned();
    return removed;
  }

  private boolean commandOwed(FaultRecord fault) {
    return fault.undone() == null && drill().faults().get(fault.fault()).kind().runsCommand();
  }

  void leaveCluster() {
    if (workerPool != null) {
      workerPool.close();
      workerPool = null;
    }
    if (lease != null) {
      lease.close();
      lease = null;
    }
  }

  private void stopSandbox() {
    ServerEnvironment open = site;
    if (open != null && !borrowed) {
      open.close();
    }
  }

  @Override
  public void close() {
    try (lock;
        log) {
      leaveCluster();
      stopSandbox();
    }
  }
}

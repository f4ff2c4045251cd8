package io.lagdrill.run;

import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Redaction;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.fault.Commands;
import io.lagdrill.fault.ExternalGroups;
import io.lagdrill.fault.Faults;
import io.lagdrill.fault.Stage;
import io.lagdrill.fleet.LocalCrew;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.Header;
import io.lagdrill.journal.Journal;
import io.lagdrill.journal.Location;
import io.lagdrill.journal.Ownership;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.probe.DiskUse;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.Tally;
import io.lagdrill.sandbox.Sandbox;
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

  final Surroundings surroundings;
  final Journal journal;
  final DrillClock clock;
  private final RunDirectory directory;
  private final LoadedDrill loaded;
  private final Ownership ownership;
  private final ClientLog log;
  private final Notifier notifier;
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Site site;
  private @Nullable Presence presence;
  private boolean borrowed;
  private @Nullable Staffing staffing;

  /** {@code elapsed} is what the drill's clock reads now. */
  Run(
      RunDirectory directory,
      Ownership ownership,
      LoadedDrill loaded,
      double elapsed,
      Surroundings surroundings) {
    this.directory = directory;
    this.ownership = ownership;
    this.loaded = loaded;
    this.surroundings = surroundings;
    clock = new DrillClock(elapsed, System::nanoTime, System::currentTimeMillis);
    journal = new Journal(directory, this::redact);
    notifier = new Notifier(loaded.drill());
    log = new ClientLog(directory.log(), this::redact);
  }

  /** Takes over a run that no process owns, reading its secrets again. Contacts no server yet. */
  public static Run reopen(RunDirectory directory, List<String> set, Surroundings surroundings) {
    Header header = directory.read().header();
    for (String assignment : set) {
      if (!CHANGEABLE.matcher(assignment).lookingAt()) {
        throw new Refusal(
            "--set "
                + assignment.replaceFirst("(?s)=.*", "")
                + " cannot change once a run has begun; only kafka, postgres, metrics, guards,"
                + " window, notify and control can, and `ctl set` tunes groups");
      }
    }
    Ownership ownership = Ownership.take(directory);
    try {
      LoadedDrill loaded =
          DrillFile.reopen(directory.drill(), header.origin(), set, surroundings.environment());
      double byTheWall = (System.currentTimeMillis() - header.startedMillis()) / 1000.0;
      return new Run(directory, ownership, loaded, Math.max(0, byTheWall), surroundings);
    } catch (RuntimeException e) {
      ownership.close();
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
    Site open = site;
    return open == null ? Redaction.of(text, loaded.secrets()) : open.redact(text);
  }

  /** Has the run use servers that another run keeps up. */
  void borrow(Site lent) {
    site = lent;
    borrowed = true;
  }

  Site site() {
    Site open = site;
    if (open == null) {
      open = new Site(loaded, directory.sandbox(), surroundings.observer());
      site = open;
    }
    return open;
  }

  /** The sandbox's cluster is this run's alone. */
  void claimCluster(String id) {
    if (!drill().kafka().sandboxed()) {
      presence = Presence.claim(site().servers().kafka(), id, Location.of(directory).clientId());
    }
  }

  Optional<String> presenceLost() {
    return presence == null ? Optional.empty() : presence.failure();
  }

  /** Refuses if this directory is a copy of a run that is live, or if that cannot be ruled out. */
  void requireNotLiveElsewhere(RunRecord record) {
    refuse(new CopyCheck(directory, record, drill()).objection());
  }

  /**
   * The same, for `resume` and `clean`. The run's own command may be what keeps the cluster from
   * answering, so the directory that ran it may undo it and then ask again.
   */
  public void takeOver(RunRecord record) {
    CopyCheck check = new CopyCheck(directory, record, drill());
    Optional<String> objection;
    try {
      objection = check.objection();
    } catch (Refusal | Failure unanswered) {
      if (!check.isOriginal() || (record.owed().isEmpty() && record.paused().isEmpty())) {
        throw unanswered;
      }
      undoOwed(record, false);
      objection = check.objection();
    }
    refuse(objection);
  }

  private static void refuse(Optional<String> objection) {
    if (objection.isPresent()) {
      throw new Refusal(objection.get());
    }
  }

  /** Waits for the drill's workers, if it has any. */
  void muster(int brokers) {
    if (drill().workers() > 0) {
      staffing = new Staffing(this, directory.read(), brokers);
      staffing.await();
    }
  }

  /** Whoever does the load and the drain: the workers, or else this process. */
  Roster roster(RunRecord record, int brokers) {
    Ledger ledger = directory.readLedger();
    if (staffing != null) {
      return new Roster(staffing.crew(), Map.of(), ledger);
    }
    Map<String, Tally> earlier = Roster.earlier(record);
    String name = earlier.isEmpty() ? "run" : "resume" + earlier.size();
    return new Roster(
        new LocalCrew(name, drill(), record.header().names(), site().servers(), brokers),
        earlier,
        ledger);
  }

  Faults faults(@Nullable Site on, RunRecord record) {
    Stage stage =
        new Stage(
            drill(),
            record.header().names(),
            on == null ? null : on.servers().postgres(),
            on == null ? null : on.sandbox(),
            new Commands(surroundings.environment(), record.header().workingDirectory()));
    return new Faults(stage, journal, record.faults(), clock, this::tell);
  }

  ExternalGroups externalGroups(RunRecord record) {
    return new ExternalGroups(
        drill(),
        new Commands(surroundings.environment(), record.header().workingDirectory()),
        journal,
        record.paused(),
        text -> tell(new Event(clock.getAsDouble(), Event.Type.NOTE, text)));
  }

  /** Puts an event on the timeline, from any thread. */
  void tell(Event event) {
    events.add(new Event(event.elapsed(), event.type(), redact(event.text())));
  }

  /** Journals and posts the events told since the last call, and gives them. */
  List<Event> takeEvents(Consumer<Runnable> writing) {
    List<Event> taken = new ArrayList<>();
    for (Event event = events.poll(); event != null; event = events.poll()) {
      Event next = event;
      taken.add(next);
      writing.accept(() -> journal.add(next));
      if (next.type() == Event.Type.PHASE || next.type() == Event.Type.GUARD) {
        notifier.post(next.text());
      }
    }
    return taken;
  }

  /**
   * Undoes the faults and pauses that a process left in force when it died. Commands come before
   * the servers are contacted, since they may be what keeps a server from answering.
   */
  void undoOwed(RunRecord record, boolean onServers) {
    try {
      faults(null, record).undoOwed(kind -> kind == Fault.Kind.COMMAND);
      externalGroups(record).release();
      if (onServers) {
        faults(site(), record).undoOwed(kind -> kind != Fault.Kind.COMMAND);
      }
    } finally {
      takeEvents(Runnable::run).forEach(event -> surroundings.observer().say(event.text()));
    }
  }

  public DiskUse diskUse() {
    return DiskUse.read(site().servers(), directory.read().header().names());
  }

  /** Posts the verdict, if the drill names a webhook. */
  public void announce(String verdict) {
    notifier.post(verdict);
    notifier.flush();
  }

  /** Undoes any fault that is owed, removes all that the run created, and says what that was. */
  public String clean() {
    RunRecord record = directory.read();
    String removed = "the sandbox";
    boolean onServers = !Site.allSandbox(drill()) || KeptBacklog.lendsSandboxTo(directory);
    undoOwed(record, onServers);
    if (onServers) {
      leaveCluster();
      StringJoiner all = new StringJoiner("; on the control cluster, ");
      for (Servers servers : site().everywhere()) {
        Leftovers leftovers = Leftovers.of(servers, record);
        leftovers.remove(servers);
        all.add(leftovers.describe());
      }
      removed = all.toString();
    }
    stopSandbox();
    Sandbox.delete(directory.sandbox());
    RunRecord after = directory.read();
    if (!after.paused().isEmpty() || after.faults().stream().anyMatch(this::commandOwed)) {
      throw new Failure(
          "removed "
              + removed
              + ", but an undo or resume command still fails; put that right, and clean again");
    }
    journal.cleaned();
    return removed;
  }

  private boolean commandOwed(FaultRecord fault) {
    return fault.undone() == null
        && drill().faults().get(fault.fault()).kind() == Fault.Kind.COMMAND;
  }

  void leaveCluster() {
    if (staffing != null) {
      staffing.close();
      staffing = null;
    }
    if (presence != null) {
      presence.close();
      presence = null;
    }
  }

  private void stopSandbox() {
    Site open = site;
    if (open != null && !borrowed) {
      open.close();
    }
  }

  @Override
  public void close() {
    try (ownership;
        log) {
      leaveCluster();
      stopSandbox();
    }
  }
}

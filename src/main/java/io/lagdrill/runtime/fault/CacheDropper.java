package io.lagdrill.runtime.fault;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.JournalWriter;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drops the brokers' page cache before each recovery that is to begin cold. It works on a thread of
 * its own, so that the drill can still be stopped meanwhile. Only one thread may call it.
 */
public final class CacheDropper {
  /** A command gets 5 s to end before it is killed. */
  private static final long CANCEL_TIMEOUT_MILLIS = 6000;

  private final Drill drill;
  private final Collection<String> topics;
  private final @Nullable Sandbox sandbox;
  private final CommandRunner commands;
  private final JournalWriter journal;
  private final Consumer<String> notices;
  private final Map<Integer, Thread> drops = new HashMap<>();
  private volatile @Nullable String failure;

  public CacheDropper(
      Drill drill,
      RunNames names,
      @Nullable Sandbox sandbox,
      CommandRunner commands,
      JournalWriter journal,
      Consumer<String> notices) {
    this.drill = drill;
    this.sandbox = drill.kafka().sandboxed() ? sandbox : null;
    this.journal = journal;
    this.notices = notices;
    topics = names.topics().values();
    this.commands = commands.with("LAGDRILL_TOPICS", String.join(",", topics));
  }

  /**
   * Returns whether the phase at an index may run. The first call starts the drop that it needs.
   */
  public boolean prepare(int index) {
    Phase recovery = drill.phases().get(index);
    if (recovery.cold().mode() == ColdStart.Mode.OFF
        || (recovery.cold().mode() == ColdStart.Mode.AUTO && sandbox == null)) {
      return true;
    }
    Thread drop =
        drops.computeIfAbsent(
            index, _ -> DaemonThreads.start("lagdrill-cold", () -> drop(index, recovery)));
    return !drop.isAlive() && failure == null;
  }

  /** Returns why the drill must stop, if a recovery could not be made cold. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Ends a command that is still running. */
  public void cancel() throws InterruptedException {
    for (Thread drop : drops.values()) {
      drop.interrupt();
      drop.join(CANCEL_TIMEOUT_MILLIS);
    }
  }

  private void drop(int index, Phase recovery) {
    ColdStart cold = recovery.cold();
    try {
      if (cold.mode() == ColdStart.Mode.COMMAND) {
        commands.run(cold.command());
      } else if (!requireNonNull(sandbox).dropFromPageCache(topics)) {
        throw new DrillException(
            "that needs Linux with GNU coreutils, and a run directory on a disk");
      }
      journal.cold(index);
      notices.accept(
          cold.mode() == ColdStart.Mode.COMMAND
              ? "the cold command of " + recovery.name() + " has run"
              : "the backlog is dropped from the page cache");
    } catch (IOException | InterruptedException | RuntimeException e) {
      String problem =
          "cannot drop the brokers' cache for %s: %s"
              .formatted(recovery.name(), DrillException.rootCause(e));
      if (cold.mode() == ColdStart.Mode.AUTO) {
        notices.accept(problem);
      } else {
        failure = problem;
      }
    }
  }
}

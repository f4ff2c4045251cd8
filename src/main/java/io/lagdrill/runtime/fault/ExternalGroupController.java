package io.lagdrill.runtime.fault;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.JournalWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pauses and resumes the team's own consumers as the orders have them. A pause is in the journal
 * before its command runs, so that some process always runs the resume.
 */
public final class ExternalGroupController {
  private static final int RESUME_TRIES = 3;
  private static final long RETRY_MILLIS = 1000;

  private final CommandRunner commands;
  private final JournalWriter journal;
  private final Consumer<String> tell;
  private final Map<String, Group.External> groups = new LinkedHashMap<>();

  /** The commands of each group that are under way or waiting; they run one after another. */
  private final Map<String, CompletableFuture<Void>> queues = new HashMap<>();

  private final Set<String> ordered = new HashSet<>();
  private final Set<String> owed = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String failure;

  /** {@code paused} are the groups that an earlier process paused and did not resume. */
  public ExternalGroupController(
      Drill drill,
      CommandRunner commands,
      JournalWriter journal,
      Set<String> paused,
      Consumer<String> tell) {
    this.commands = commands;
    this.journal = journal;
    this.tell = tell;
    owed.addAll(paused);
    drill
        .groups()
        .forEach(
            (name, group) -> {
              Group.External external = group.external();
              if (external != null && !external.pause().isEmpty()) {
                groups.put(name, external);
              }
            });
  }

  /** Starts the commands that an order calls for, and does not wait for them. */
  public void order(Order order) {
    groups.forEach(
        (name, group) -> {
          if (order.group(name).activity() != ConsumerActivity.RUNNING) {
            if (ordered.add(name)) {
              enqueue(name, () -> pause(name, group));
            }
          } else if (ordered.remove(name)) {
            enqueue(name, () -> resume(name, group));
          }
        });
  }

  /** Why the drill cannot go on as written. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Resumes every group that may still be paused, and waits for that. */
  public void release() {
    groups.forEach((name, group) -> enqueue(name, () -> resume(name, group)));
    queues.values().forEach(CompletableFuture::join);
    ordered.clear();
  }

  private void enqueue(String name, Runnable task) {
    queues.put(
        name,
        queues
            .getOrDefault(name, CompletableFuture.completedFuture(null))
            .thenRunAsync(task, runnable -> new Thread(runnable, name + "-command").start())
            .exceptionally(
                error -> {
                  failure = name + ": " + DrillException.rootCause(error);
                  return null;
                }));
  }

  private void pause(String name, Group.External group) {
    journal.paused(name, true);
    owed.add(name);
    attempt(name, "pause", group.pause(), 1)
        .ifPresentOrElse(why -> failure = why, () -> tell.accept(name + " is paused"));
  }

  private void resume(String name, Group.External group) {
    if (!owed.contains(name)) {
      return;
    }
    Optional<String> why = attempt(name, "resume", group.resume(), RESUME_TRIES);
    if (why.isPresent()) {
      failure = why.get();
      tell.accept(why.get() + "; it may still be paused");
    } else {
      owed.remove(name);
      tell.accept(name + " is resumed");
      journal.paused(name, false);
    }
  }

  /** Why the last try failed, if all of them did. */
  private Optional<String> attempt(String name, String verb, List<String> command, int tries) {
    try {
      commands.run(command);
      return Optional.empty();
    } catch (IOException | InterruptedException | DrillException e) {
      if (tries == 1) {
        return Optional.of("cannot %s %s: %s".formatted(verb, name, DrillException.rootCause(e)));
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
      return attempt(name, verb, command, tries - 1);
    }
  }
}

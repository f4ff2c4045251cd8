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
 * Pauses and resumes the user's own consumer groups, as the orders require. A pause is in the
 * journal before its command runs, so that a later process can resume the group after a crash.
 */
public final class ExternalGroupController {
  private static final int MAX_RESUME_ATTEMPTS = 3;
  private static final long RETRY_MILLIS = 1000;

  private final CommandRunner commands;
  private final JournalWriter journal;
  private final Consumer<String> notices;
  private final Map<String, Group.External> groups = new LinkedHashMap<>();

  /** The last command queued for each group. A group's commands run one after another. */
  private final Map<String, CompletableFuture<Void>> queues = new HashMap<>();

  /** The groups that the latest order pauses. */
  private final Set<String> pauseOrdered = new HashSet<>();

  /** The groups whose pause has begun, and whose resume has not succeeded yet. */
  private final Set<String> needResume = ConcurrentHashMap.newKeySet();

  private volatile @Nullable String failure;

  /** {@code paused} are the groups that an earlier process paused and did not resume. */
  public ExternalGroupController(
      Drill drill,
      CommandRunner commands,
      JournalWriter journal,
      Set<String> paused,
      Consumer<String> notices) {
    this.commands = commands;
    this.journal = journal;
    this.notices = notices;
    needResume.addAll(paused);
    drill
        .groups()
        .forEach((name, group) -> {
          Group.External external = group.external();
          if (external != null && !external.pause().isEmpty()) {
            groups.put(name, external);
          }
        });
  }

  /** Starts the commands that an order calls for, and does not wait for them. */
  public void apply(Order order) {
    groups.forEach((name, group) -> {
      if (order.group(name).activity() != ConsumerActivity.RUNNING) {
        if (pauseOrdered.add(name)) {
          enqueue(name, () -> pause(name, group));
        }
      } else if (pauseOrdered.remove(name)) {
        enqueue(name, () -> resume(name, group));
      }
    });
  }

  /** Returns why the drill must stop, if a pause or a resume failed. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Resumes every group that may still be paused, and waits for that. */
  public void resumeAll() {
    groups.forEach((name, group) -> enqueue(name, () -> resume(name, group)));
    queues.values().forEach(CompletableFuture::join);
    pauseOrdered.clear();
  }

  private void enqueue(String name, Runnable task) {
    queues.put(
        name,
        queues
            .getOrDefault(name, CompletableFuture.completedFuture(null))
            .thenRunAsync(task, runnable -> new Thread(runnable, name + "-command").start())
            .exceptionally(error -> {
              failure = name + ": " + DrillException.rootCause(error);
              return null;
            }));
  }

  private void pause(String name, Group.External group) {
    journal.paused(name, true);
    needResume.add(name);
    runWithRetries(name, "pause", group.pause(), 1)
        .ifPresentOrElse(error -> failure = error, () -> notices.accept(name + " is paused"));
  }

  private void resume(String name, Group.External group) {
    if (!needResume.contains(name)) {
      return;
    }
    Optional<String> error = runWithRetries(name, "resume", group.resume(), MAX_RESUME_ATTEMPTS);
    if (error.isPresent()) {
      failure = error.get();
      notices.accept(error.get() + "; it may still be paused");
    } else {
      needResume.remove(name);
      notices.accept(name + " is resumed");
      journal.paused(name, false);
    }
  }

  /** Runs a command until it succeeds. Returns the last error if every attempt fails. */
  private Optional<String> runWithRetries(
      String name, String verb, List<String> command, int attempts) {
    try {
      commands.run(command);
      return Optional.empty();
    } catch (IOException | InterruptedException | DrillException e) {
      if (attempts == 1) {
        return Optional.of("cannot %s %s: %s".formatted(verb, name, DrillException.rootCause(e)));
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
      return runWithRetries(name, verb, command, attempts - 1);
    }
  }
}

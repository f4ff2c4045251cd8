package io.lagdrill.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;

/**
 * Creates and stops the background threads that keep slow work off the run loop. They are daemons,
 * so none keeps the process alive.
 */
public final class DaemonThreads {
  private DaemonThreads() {}

  public static ScheduledExecutorService newExecutor(String name) {
    return Executors.newSingleThreadScheduledExecutor(named(name));
  }

  public static ThreadFactory named(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Returns an executor that gives each task a thread of its own. A task that blocks must not run
   * on the common pool, which has one thread on two cores and also completes every HTTP request.
   */
  public static Executor oneForEachTask(String name) {
    return task -> start(name, task);
  }

  public static Thread start(String name, Runnable task) {
    Thread thread = named(name).newThread(task);
    thread.start();
    return thread;
  }

  /**
   * Shuts an executor down, waits for its remaining tasks, and returns whether they ended in time.
   */
  public static boolean shutDownAndAwait(ExecutorService thread, Duration timeout) {
    thread.shutdown();
    try {
      return thread.awaitTermination(timeout.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}

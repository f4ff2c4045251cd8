package io.lagdrill.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The threads that keep slow work away from the run loop. None of them keeps the process alive. */
public final class DaemonThreads {
  private DaemonThreads() {}

  public static ScheduledExecutorService single(String name) {
    return Executors.newSingleThreadScheduledExecutor(
        task -> {
          Thread thread = new Thread(task, name);
          thread.setDaemon(true);
          return thread;
        });
  }

  /** Waits for the tasks that are left, and says whether they ended in time. */
  public static boolean finish(ExecutorService thread, Duration patience) {
    thread.shutdown();
    try {
      return thread.awaitTermination(patience.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}

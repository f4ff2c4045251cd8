package io.lagdrill.testing;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for what takes a while, for far longer than it takes on a quiet machine. */
public final class Eventually {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private Eventually() {}

  /** Assertions, or calls that throw until a server is ready. */
  public interface Check {
    void run() throws Exception;
  }

  public static void holds(Check check) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError | Exception e) {
        if (System.nanoTime() - deadline > 0) {
          throw new AssertionError("still not so after " + PATIENCE.toSeconds() + " s: " + e, e);
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }
}

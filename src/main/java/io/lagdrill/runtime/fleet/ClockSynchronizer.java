package io.lagdrill.runtime.fleet;

import io.lagdrill.core.MonotonicClock;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;

/**
 * Keeps this process's time of day at the coordinator's, so that a message that one machine stamps
 * and another reads has its true age. Of the latest bulletins, the least delayed is believed.
 */
final class ClockSynchronizer {
  private static final int REMEMBERED = 30;

  /** Less than this is the way over the network. */
  private static final long LEAST_MILLIS = 25;

  private final Deque<Long> ahead = new ArrayDeque<>();

  void follow(long coordinatorMillis) {
    long steadyMillis = System.nanoTime() / 1_000_000;
    ahead.addLast(coordinatorMillis - steadyMillis);
    if (ahead.size() > REMEMBERED) {
      ahead.removeFirst();
    }
    long error = steadyMillis + Collections.max(ahead) - MonotonicClock.millis();
    if (Math.abs(error) > LEAST_MILLIS) {
      MonotonicClock.advance(error);
    }
  }
}

package io.lagdrill.fleet;

import io.lagdrill.protocol.Monotonic;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;

/**
 * Keeps this process's time of day at the coordinator's, so that a message that one machine stamps
 * and another reads has its true age. Of the latest bulletins, the least delayed is believed.
 */
final class ClockOffset {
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
    long error = steadyMillis + Collections.max(ahead) - Monotonic.millis();
    if (Math.abs(error) > LEAST_MILLIS) {
      Monotonic.advance(error);
    }
  }
}

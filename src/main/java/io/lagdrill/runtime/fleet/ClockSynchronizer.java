package io.lagdrill.runtime.fleet;

import io.lagdrill.core.MonotonicClock;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;

/**
 * Aligns a worker's wall clock with the coordinator's, so that latency is correct for a message
 * that one machine stamps and another reads. Each coordinator message gives an offset between the
 * clocks. Delay in transit only lowers it, so the largest recent offset is the most accurate.
 */
final class ClockSynchronizer {
  private static final int WINDOW_SIZE = 30;

  /** A smaller difference may be network delay, and is not corrected. */
  private static final long TOLERANCE_MILLIS = 25;

  private final Deque<Long> offsetsMillis = new ArrayDeque<>();

  void update(long coordinatorMillis) {
    long monotonicMillis = System.nanoTime() / 1_000_000;
    offsetsMillis.addLast(coordinatorMillis - monotonicMillis);
    if (offsetsMillis.size() > WINDOW_SIZE) {
      offsetsMillis.removeFirst();
    }
    long error = monotonicMillis + Collections.max(offsetsMillis) - MonotonicClock.millis();
    if (Math.abs(error) > TOLERANCE_MILLIS) {
      MonotonicClock.advance(error);
    }
  }
}

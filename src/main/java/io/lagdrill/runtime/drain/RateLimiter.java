package io.lagdrill.runtime.drain;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;

/**
 * A token bucket that holds a group's consumers to its cap. Callers queue on a fair lock. The first
 * waits until the balance is no longer negative, and then takes a whole batch's permits on credit.
 * Nothing is reserved ahead, so a new cap applies at once.
 */
final class RateLimiter {
  /** Unused permits accumulate for this long, so that a slow commit can be made up for. */
  private static final double MAX_BURST_SECONDS = 0.1;

  /** After a longer break, such as a pause, the consumers start one by one and not in a burst. */
  private static final long MAX_IDLE_NANOS = 1_000_000_000;

  private static final long MAX_PARK_NANOS = 20_000_000;

  private final ReentrantLock fairLock = new ReentrantLock(true);
  private double permits;
  private long lastNanos = System.nanoTime();

  /** Waits until the messages may be written. Returns false if the wait was cancelled. */
  boolean acquire(int messages, DoubleSupplier cap, BooleanSupplier cancelled) {
    if (Double.isInfinite(cap.getAsDouble())) {
      return true;
    }
    fairLock.lock();
    try {
      while (!cancelled.getAsBoolean()) {
        double perSecond = cap.getAsDouble();
        long now = System.nanoTime();
        if (Double.isInfinite(perSecond)) {
          return true;
        }
        double burst = now - lastNanos > MAX_IDLE_NANOS ? 0 : perSecond * MAX_BURST_SECONDS;
        permits = Math.min(permits + perSecond * (now - lastNanos) / 1e9, burst);
        lastNanos = now;
        if (permits >= 0 && perSecond > 0) {
          permits -= messages;
          return true;
        }
        LockSupport.parkNanos((long) Math.min(MAX_PARK_NANOS, (1e-3 - permits) / perSecond * 1e9));
      }
      return false;
    } finally {
      fairLock.unlock();
    }
  }
}

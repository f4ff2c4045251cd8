package io.lagdrill.runtime.drain;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;

/**
 * Holds a group's consumers to its cap. They take turns; whoever's turn it is waits until the group
 * is out of debt and then runs up a batch's worth. Nothing is booked ahead, so a new cap applies at
 * once.
 */
final class RateLimiter {
  /** Unused time that may be made up, which covers a slow commit. */
  private static final double SAVED_SECONDS = 0.1;

  private static final long LONGEST_NAP_NANOS = 20_000_000;

  private final ReentrantLock turn = new ReentrantLock(true);
  private double credit;
  private long lastNanos = System.nanoTime();

  /** Waits until so many messages may go. False if the wait was given up. */
  boolean admit(int messages, DoubleSupplier cap, BooleanSupplier giveUp) {
    if (Double.isInfinite(cap.getAsDouble())) {
      return true;
    }
    turn.lock();
    try {
      while (!giveUp.getAsBoolean()) {
        double perSecond = cap.getAsDouble();
        long now = System.nanoTime();
        if (Double.isInfinite(perSecond)) {
          return true;
        }
        credit = Math.min(credit + perSecond * (now - lastNanos) / 1e9, perSecond * SAVED_SECONDS);
        lastNanos = now;
        if (credit >= 0 && perSecond > 0) {
          credit -= messages;
          return true;
        }
        LockSupport.parkNanos(
            (long) Math.min(LONGEST_NAP_NANOS, (1e-3 - credit) / perSecond * 1e9));
      }
      return false;
    } finally {
      turn.unlock();
    }
  }
}

package io.lagdrill.core;

import java.util.concurrent.atomic.AtomicLong;

/** Gives epoch time that ignores any change to the system clock since this process began. */
public final class MonotonicClock {
  private static final long START_MILLIS = System.currentTimeMillis();
  private static final long START_NANOS = System.nanoTime();

  private static final AtomicLong OFFSET_MILLIS = new AtomicLong();

  private MonotonicClock() {}

  /** Moves the clock forward or back, as a worker does to agree with its coordinator. */
  public static void advance(long millis) {
    OFFSET_MILLIS.addAndGet(millis);
  }

  /** Converts a reading of {@link System#nanoTime} to epoch milliseconds. */
  public static long millis(long nanoTime) {
    return START_MILLIS + OFFSET_MILLIS.get() + (nanoTime - START_NANOS) / 1_000_000;
  }

  public static long millis() {
    return millis(System.nanoTime());
  }
}

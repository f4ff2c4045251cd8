package io.lagdrill.core;

import java.util.concurrent.atomic.AtomicLong;

/** The time of day as it would be had the clock not been set since this process began. */
public final class MonotonicClock {
  private static final long FIRST_MILLIS = System.currentTimeMillis();
  private static final long FIRST_NANOS = System.nanoTime();

  private static final AtomicLong ADVANCED_MILLIS = new AtomicLong();

  private MonotonicClock() {}

  /** Sets it forward or back, as a worker does to agree with its coordinator. */
  public static void advance(long millis) {
    ADVANCED_MILLIS.addAndGet(millis);
  }

  /** The epoch time of a reading of {@link System#nanoTime}. */
  public static long millis(long nanoTime) {
    return FIRST_MILLIS + ADVANCED_MILLIS.get() + (nanoTime - FIRST_NANOS) / 1_000_000;
  }

  public static long millis() {
    return millis(System.nanoTime());
  }
}

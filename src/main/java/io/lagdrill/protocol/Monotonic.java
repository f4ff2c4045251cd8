package io.lagdrill.protocol;

/** The time of day as it would be had the clock not been set since this process began. */
public final class Monotonic {
  private static final long FIRST_MILLIS = System.currentTimeMillis();
  private static final long FIRST_NANOS = System.nanoTime();

  private Monotonic() {}

  /** The epoch time of a reading of {@link System#nanoTime}. */
  public static long millis(long nanoTime) {
    return FIRST_MILLIS + (nanoTime - FIRST_NANOS) / 1_000_000;
  }

  public static long millis() {
    return millis(System.nanoTime());
  }
}

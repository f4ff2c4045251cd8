package io.lagdrill.runtime.drain;

import java.util.concurrent.locks.LockSupport;

/** Holds the flags that tell one consumer's two threads to stall, to leave or to act as killed. */
final class ConsumerStopFlags {
  private static final long CHECK_INTERVAL_NANOS = 50_000_000;

  private volatile boolean leaving;
  private volatile boolean killed;
  private volatile boolean stalled;

  boolean leaving() {
    return leaving;
  }

  /** Returns whether the consumer must stop like a crashed process, without leaving its group. */
  boolean killed() {
    return killed;
  }

  void leave(boolean kill) {
    killed = kill;
    leaving = true;
  }

  boolean stalled() {
    return stalled;
  }

  void stall(boolean stall) {
    stalled = stall;
  }

  void sleepWhileStalled() {
    while (stalled && !leaving) {
      LockSupport.parkNanos(CHECK_INTERVAL_NANOS);
    }
  }

  /** Sleeps, and returns early if the consumer is told to leave. */
  void sleepNanos(long nanos) {
    long deadline = System.nanoTime() + nanos;
    for (long remaining = nanos;
        remaining > 0 && !leaving;
        remaining = deadline - System.nanoTime()) {
      LockSupport.parkNanos(Math.min(remaining, CHECK_INTERVAL_NANOS));
    }
  }
}
